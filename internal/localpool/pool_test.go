package localpool

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/deti"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/quantus"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/work"
)

func TestBadConfigNamesItsFault(t *testing.T) {
	blocks := sha256d.SHA256d
	for _, test := range []struct {
		config Config
		want   string
	}{
		{Config{Spec: blocks, Difficulty: -1}, "positive"},
		{Config{Spec: blocks, Difficulty: math.NaN()}, "positive"},
		{Config{Spec: blocks, JobInterval: -1}, "negative"},
		{Config{Spec: blocks, KeyFile: "key.pem"}, "both"},
		{Config{Spec: blocks, CertFile: "absent.pem", KeyFile: "absent.pem"}, "absent.pem"},
		{Config{Spec: blocks, Listen: newPool(t, Config{Spec: blocks}).Addr()}, "free HOST:PORT"},
		{Config{Spec: &kernels.Spec{Rules: work.Rules{Family: -1}}}, "no dialect"},
		{Config{Spec: deti.DETI, Difficulty: 2}, "above 1"},
		{Config{Spec: deti.DETI, Tag: "two\nlines"}, "newline"},
		{Config{Spec: ethash.Ethash, Epoch: 1 << 20}, "largest"},
		{Config{Spec: ethash.Ethash, Height: 9}, "does not depend on the height"},
		{Config{Spec: toyKawPow(), Height: 1 << 30}, "too great"},
		{Config{Spec: toyKawPow(), Height: 9, Epoch: 1}, "not both"},
	} {
		if _, err := New(test.config); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got error %v, want one with %q", err, test.want)
		}
	}
}

func TestReportsGiveThePoolSideRate(t *testing.T) {
	var log bytes.Buffer
	handler := slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})
	p := newPool(t, Config{Spec: sha256d.SHA256d, ReportInterval: 10 * time.Second, Log: slog.New(handler)})
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		go p.report(ctx)
		p.tallies.update("rig", (*Tally).login)
		for _, hashes := range []float64{1000, 5000} {
			time.Sleep(7500 * time.Millisecond)
			p.tallies.update("rig", func(t *Tally) { t.accept(hashes, false) })
		}
		time.Sleep(6 * time.Second)
		stop()
		synctest.Wait()
	})
	p.summarize()

	var got []string
	for line := range bytes.Lines(log.Bytes()) {
		var record struct {
			Msg                string
			Hashrate, Accepted float64
		}
		check(t, json.Unmarshal(line, &record))
		got = append(got, fmt.Sprint(record))
	}
	want := "{pool worker 100 1}{pool total 100 1}{pool worker 500 2}{pool total 500 2}{pool worker 400 2}{pool summary 400 2}"
	if strings.Join(got, "") != want {
		t.Errorf("logged %v\nwant %s", got, want)
	}
}

func TestSummaryHasEveryWorker(t *testing.T) {
	for _, workers := range []int{150, maxWorkers} {
		synctest.Test(t, func(t *testing.T) {
			var out bytes.Buffer
			log := logs.New(logs.Options{}, logs.Output{Writer: &out})
			p := &Pool{config: Config{Spec: sha256d.SHA256d, Log: log.Logger}, tallies: newTallies()}
			for i := range workers {
				p.tallies.update(fmt.Sprint("rig", i), (*Tally).login)
			}
			p.summarize()
			log.Close()
			if got := strings.Count(out.String(), "worker=rig"); got != workers {
				t.Errorf("the summary has %d of %d workers", got, workers)
			}
		})
	}
}

func TestMemoryIsBounded(t *testing.T) {
	p := newPool(t, Config{Spec: deti.DETI})
	s := p.newSession("test")
	ask(s, "mining.subscribe")
	ask(s, "mining.authorize", "rig", "x")
	for i := range 2 * maxWorkers {
		p.tallies.update(fmt.Sprint(i), (*Tally).login)
		p.chain.nextTemplate()
		s.issueJob()
	}
	for i := range uint64(3*generationShares - 1) {
		var hash work.Hash
		binary.BigEndian.PutUint64(hash[12:], i)
		p.seen.add(hash)
	}
	workers, shares := len(p.Stats().Workers), len(p.seen.recent)+len(p.seen.older)
	if len(s.jobs) != maxLiveJobs || workers != maxWorkers+1 || shares != 2*generationShares-1 {
		t.Errorf("the pool holds %d jobs, %d workers and %d shares", len(s.jobs), workers, shares)
	}
}

func TestForgottenShareCannotBeReplayed(t *testing.T) {
	const anyHashWillDo = 1e-12
	s := newPool(t, Config{Spec: sha256d.SHA256d, Difficulty: anyHashWillDo}).newSession("test")
	ask(s, "mining.subscribe")
	ask(s, "mining.authorize", "rig", "x")
	first := s.newest()
	submit := func(j *job, nonce int) {
		ask(s, "mining.submit", "rig", j.id, "00000000", fmt.Sprintf("%08x", j.time), fmt.Sprintf("%08x", nonce))
	}
	for nonce := range 2 * generationShares {
		submit(s.newest(), nonce)
	}
	submit(first, 0)
	wantCounts(t, s.pool.Stats().Total, Tally{Accepted: 2 * generationShares, Stale: 1})
}

func TestSilentPollersAreForgotten(t *testing.T) {
	p := start(t, Config{Spec: toyEtchash()})
	post(t, p, "eth_getWork")
	for _, test := range []struct {
		after  time.Duration
		online int
	}{{0, 1}, {2 * pollerTimeout, 0}} {
		p.pollers.expire(time.Now().Add(test.after))
		if got := p.Stats().Total.Online; got != test.online {
			t.Errorf("after %v, %d online, want %d", test.after, got, test.online)
		}
	}
}

// FuzzSession checks that every request, in every dialect, gets one reply that
// can be encoded.
func FuzzSession(f *testing.F) {
	const v1 = `{"id":1,"method":"mining.subscribe","params":["a","EthereumStratum/1.0.0"]}
{"id":2,"method":"mining.authorize","params":["rig","d=1e-12"]}
`
	f.Add(v1 + `{"id":4,"method":"mining.submit","params":["rig","1","00000000","ffffffff","00000000"]}`)
	f.Add(v1 + `{"id":4,"method":"mining.submit","params":["rig","1","0000000000"]}`)
	f.Add(v1 + `{"method":"mining.suggest_difficulty","params":[1e308]}`)
	f.Add(`{"method":"mining.subscribe"}` + "\n" + `{"method":"mining.authorize","params":null}` + "\n" + `{"method":"mining.submit","params":[[]]}`)
	f.Add(`{"method":"eth_submitLogin","params":["w","d=5e-324"],"worker":"r"}` + "\n" + `{"method":"eth_getWork"}` + "\n" + `{"method":"eth_submitWork","params":["0x","0x",1]}`)
	f.Add(`{"method":"mining.hello","params":{}}` + "\n" + `{"method":"mining.authorize"}` + "\n" + `{"method":"mining.submit","params":"x"}`)
	f.Add(v1 + `{"id":4,"method":"mining.submit","params":["rig","1","0000000000","undefined","0"]}`)
	f.Add(`{"method":"mining.subscribe","params":["rig","d=1e300"]}` + "\n" + `{"method":"mining.submit","params":["rig","1","0x0000000000000000",{}]}`)
	f.Add(`{"method":"login","params":{"login":"rig","pass":"d=1e300"}}` + "\n" + `{"method":"login","params":{"login":"rig"}}` + "\n" +
		`{"method":"submit","params":{"id":1,"job_id":"1","nonce":"00"}}`)

	var pools []*Pool
	for _, spec := range []*kernels.Spec{sha256d.SHA256d, toyEtchash(), toyKawPow(), deti.DETI, toyAutolykos2(), toyOctopus(), quantus.Quantus} {
		p := newPool(f, Config{Spec: spec})
		if spec.Datasets != nil {
			check(f, p.chain.load(f.Context(), p.chain.latest.Load().epoch))
		}
		pools = append(pools, p)
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, p := range pools {
			s := p.newSession("fuzz")
			for line := range strings.Lines(input) {
				var r request
				if json.Unmarshal([]byte(line), &r) != nil || r.Method == "" {
					continue
				}
				answer := s.answer(t.Context(), r)
				if _, err := json.Marshal(answer); err != nil || len(answer) == 0 {
					t.Fatalf("%s: answered with %v: %v", line, answer, err)
				}
			}
		}
	})
}
