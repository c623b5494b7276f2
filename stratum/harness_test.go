package stratum

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/kernels/deti"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/work"
)

var (
	blockRules  = sha256d.SHA256d.Rules
	keccakRules = keccak.Keccak.Rules
	ethashRules = ethash.Ethash.Rules
	coinRules   = deti.DETI.Rules

	someHash = strings.Repeat("ab", 32)
	zeroHash = strings.Repeat("00", 32)
)

const subscribed = `[[["mining.notify","1"]],"08000002",4]`

// notify returns a Stratum v1 job.
func notify(id string, clean bool) string {
	return fmt.Sprintf(`{"id":null,"method":"mining.notify","params":[%q,%q,"01","02",[],"20000000","1b0404cb","6b2e9d3a",%t]}`,
		id, someHash, clean)
}

func notice(method, params string) string {
	return fmt.Sprintf(`{"id":null,"method":%q,"params":%s}`, method, params)
}

// A recorder is a [Handler] that keeps what it is given, and the log.
type recorder struct {
	mu       sync.Mutex
	jobs     []*work.Job
	dialect  string
	verdicts []Verdict
	log      statustest.Recorder
	onJob    func(*work.Job)
}

func (r *recorder) Work(job *work.Job, dialect string) {
	r.jobs, r.dialect = append(r.jobs, job), dialect
	if r.onJob != nil {
		r.onJob(job)
	}
}

func (r *recorder) Judge(v Verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.verdicts = append(r.verdicts, v)
}

func (*recorder) Hashrate() float64 { return 0x1234 }

func newTestClient(t testing.TB, url string, rules work.Rules, edits ...func(*Pool)) (*Client, *recorder) {
	t.Helper()
	pool, err := ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	if pool.User == "" {
		pool.User, pool.Password = "wallet.rig1", "x"
	}
	for _, edit := range edits {
		edit(&pool)
	}
	r := new(recorder)
	client, err := NewClient(pool, Options{
		Rules: rules, Agent: "lode/test", Log: r.log.Logger(),
		ResponseTimeout: 10 * time.Second, FirstJobTimeout: 30 * time.Second, JobTimeout: time.Hour,
	}, r)
	if err != nil {
		t.Fatal(err)
	}
	return client, r
}

// A testSession is a session with no connection, whose pool the test plays.
type testSession struct {
	*session
	*recorder
	t    testing.TB
	sent []string
}

func newTestSession(t testing.TB, url string, rules work.Rules, edits ...func(*Pool)) *testSession {
	t.Helper()
	client, r := newTestClient(t, url, rules, edits...)
	return testSessionIn(t, client, r, client.candidates[0])
}

func testSessionIn(t testing.TB, client *Client, r *recorder, d dialect) *testSession {
	k := &testSession{t: t, recorder: r}
	k.session = newSession(client, d, 1, func(line []byte) { k.sent = append(k.sent, string(line)) })
	k.protocol.startHandshake()
	return k
}

// lines returns what an operator would find in the log.
func (r *recorder) lines() []statustest.Record { return r.log.Records(slog.LevelInfo) }

// ignored returns the reasons for which the pool's messages were ignored.
func (r *recorder) ignored() (reasons []string) {
	for _, e := range statustest.Events[event.PoolIgnored](&r.log) {
		reasons = append(reasons, e.Err.Error())
	}
	return reasons
}

// ignoredOnce reports whether the log's only line is of a message that was ignored for a reason.
func (r *recorder) ignoredOnce(reason string) bool {
	return len(r.lines()) == 1 && len(r.ignored()) == 1 && strings.Contains(r.ignored()[0], reason)
}

// miningV1 returns a Stratum v1 session that has logged in and has the job "1".
func miningV1(t testing.TB, edits ...func(*Pool)) *testSession {
	t.Helper()
	k := newTestSession(t, "pool.example:3333", blockRules, edits...)
	k.answer("mining.subscribe", subscribed)
	k.answer("mining.authorize", "true")
	k.hear(notify("1", true))
	return k
}

func (k *testSession) hear(lines ...string) {
	_ = readFrames(strings.NewReader(strings.Join(lines, "\n")), k.receive) // always ends in a hang-up
}

// last returns the last request with a method, or nil.
func (k *testSession) last(method string) *message {
	for _, line := range slices.Backward(k.sent) {
		if m, _ := decode([]byte(line)); m.Method == method {
			return m
		}
	}
	return nil
}

// reply answers the last request with a method, with the given members.
func (k *testSession) reply(method, members string) {
	k.t.Helper()
	if m := k.last(method); m != nil {
		k.hear(fmt.Sprintf(`{"id":%s%s}`, m.ID, strings.TrimSuffix(","+members, ",")))
	} else {
		k.t.Fatalf("%s was not sent, only %q", method, k.sent)
	}
}

func (k *testSession) answer(method, result string) {
	k.t.Helper()
	k.reply(method, `"result":`+result+`,"error":null`)
}

func (k *testSession) wantParams(method, want string) {
	k.t.Helper()
	if m := k.last(method); m == nil || string(m.Params) != want {
		k.t.Errorf("want %s %s, sent %q", method, want, k.sent)
	}
}

func (k *testSession) wantAlive() {
	k.t.Helper()
	if k.end != nil {
		k.t.Errorf("the session ended: %v", k.end)
	}
}

// wait lets time pass, inside a synctest bubble.
func (k *testSession) wait(d time.Duration) {
	for range d / tickPeriod {
		time.Sleep(tickPeriod)
		k.tick()
	}
}

func (k *testSession) lastVerdict() Verdict {
	k.t.Helper()
	if len(k.verdicts) == 0 {
		k.t.Fatal("no verdict")
	}
	return k.verdicts[len(k.verdicts)-1]
}

func shareOf(job *work.Job, nonce uint64) work.Share {
	message, nonces := job.Space.Template(0)
	template := &work.Template{Job: job, Space: job.Space, Message: message}
	return work.Share{Template: template, Nonce: nonces.Start + nonce, Proof: bytes.Repeat([]byte{0xcd}, 32)}
}

func wantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want an error with %q, got %v", phrase, err)
		}
	}
}

func stringsOf(list json.RawMessage) (texts []string) {
	for f := readFields(list); f.more(); {
		texts = append(texts, scalar(f.next("")))
	}
	return texts
}
