package failover

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

var rules = work.Rules{Factor: 256, CoinbaseHash: work.DoubleSHA256, Lookalike: "other"}

// A rig is a miner whose one device finds a share at a steady pace.
type rig struct {
	*Source
	t       *testing.T
	pools   []*fakePool
	stop    func() error
	running sync.WaitGroup

	mu       sync.Mutex
	job      *work.Job
	jobs     int
	switches int // from one pool to another
	lastPool string
	found    uint64
	results  status.Shares
	paidAt   map[string]time.Time // each pool's last accepted share
	log      bytes.Buffer
}

type setup struct {
	Config
	pace   time.Duration
	listed int // how many of the pools the miner is told of; 0 is all
}

// mine runs a test in a bubble, and then checks what must always hold.
func mine(t *testing.T, s setup, pools []*fakePool, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, pools: pools, results: status.Shares{}, paidAt: map[string]time.Time{}}
		r.start(s)
		defer func() {
			_ = r.stop()
			r.running.Wait()
			r.audit()
		}()
		test(r)
	})
}

func (r *rig) start(s setup) {
	s.Rules, s.Log = rules, slog.New(slog.NewTextHandler(r, nil))
	byAddress := map[string]*fakePool{}
	for i, p := range r.pools {
		byAddress[p.name] = p
		if pool, _ := stratum.ParseURL("wallet:secret@" + p.name); s.listed == 0 || i < s.listed {
			s.Pools = append(s.Pools, pool)
		}
	}
	s.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		return byAddress[address].dial(ctx, &r.running)
	}
	var err error
	if r.Source, err = New(s.Config); err != nil {
		r.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- r.Run(ctx, r) }()
	r.stop = sync.OnceValue(func() error { cancel(); return <-done })
	if s.pace == 0 {
		s.pace = 250 * time.Millisecond
	}
	r.running.Go(func() { r.search(ctx, s.pace) })
}

func (r *rig) search(ctx context.Context, pace time.Duration) {
	for ctx.Err() == nil {
		job := locked(&r.mu, &r.job)
		if time.Sleep(pace); job != nil {
			r.Submit(ctx, r.find(job))
		}
	}
}

func (r *rig) find(job *work.Job) work.Share {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.found++
	return work.Share{Template: &work.Template{Job: job, Ground: job.Ground}, Nonce: r.found}
}

func (r *rig) audit() {
	var judged uint64
	for _, n := range r.results {
		judged += n
	}
	if judged != r.found {
		r.t.Errorf("%d shares got %v", r.found, r.results)
	}
	for _, p := range r.pools {
		if p.foreign > 0 {
			r.t.Errorf("%s got %d shares of other connections", p.name, p.foreign)
		}
	}
	if strings.Contains(r.logged(), "secret") {
		r.t.Error("the log shows the password")
	}
	if r.t.Failed() {
		r.t.Log(r.logged())
	}
}

func poolOf(job *work.Job) string { name, _, _ := strings.Cut(job.ID, "/"); return name }

func (r *rig) SetJob(job *work.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.job = job; job != nil {
		if r.jobs++; r.lastPool != "" && r.lastPool != poolOf(job) {
			r.switches++
		}
		r.lastPool = poolOf(job)
	}
}

func (r *rig) Judge(v source.Verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.results[v.Result]++; v.Result == status.Accepted {
		r.paidAt[poolOf(v.Share.Template.Job)] = time.Now()
	}
}

func (*rig) Hashrate() float64 { return 1 }

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *rig) shares() status.Shares {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.results)
}

func (r *rig) describe() []status.Pool {
	var snapshot status.Snapshot
	r.Describe(&snapshot)
	return snapshot.Pools
}

// wantMining waits for a pool to accept a share.
func (r *rig) wantMining(p *fakePool, within time.Duration) {
	r.t.Helper()
	paid := func() time.Time {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.paidAt[p.name]
	}
	for start := time.Now(); !paid().After(start); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > within {
			r.t.Fatalf("%s has accepted no share within %v", p.name, within)
		}
	}
}

func (r *rig) wantLogged(phrase string, atLeast, atMost int) {
	r.t.Helper()
	if n := strings.Count(r.logged(), phrase); n < atLeast || n > atMost {
		r.t.Errorf("the log has %q %d times, want %d to %d", phrase, n, atLeast, atMost)
	}
}

func (p *fakePool) attempts() int { return len(locked(&p.mu, &p.dials)) }
