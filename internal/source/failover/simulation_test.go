package failover

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// This file simulates a rig for hours or days, in fake time. The pools speak Stratum
// to the real client, and the rig finds shares at random, as real rigs do.

// A mood is how a simulated pool behaves for a while. The zero value is perfect.
type mood struct {
	Lasts time.Duration // 0 is for good

	Unreachable, Silent bool
	LoginTime           time.Duration
	CheckTime           time.Duration // for each share, one after another
	HangUpEvery         time.Duration // on average
	Difficulty          float64       // 0 stands for 1
	RaiseAfter          time.Duration // This long after each login, the difficulty becomes 100.

	// These are the chances that a share meets each fate.
	HangUp, Ignored, Late, Stale, Rejected float64
	Reason                                 string // for a reject
	// In bursts of this length, which take BurstPart of the time, every share is stale.
	Burst     time.Duration
	BurstPart float64
	Regular   bool // The bursts are evenly spaced.
}

const (
	simLatency   = 40 * time.Millisecond
	simLateBy    = 15 * time.Second
	simJobPeriod = 30 * time.Second
)

// A simPool goes through its moods again and again.
type simPool struct {
	moods []mood

	mu                   sync.Mutex
	random               *rand.Rand
	current              int
	changed              time.Time
	burstBegin, burstEnd time.Time
	running              *sync.WaitGroup
}

func (p *simPool) mood() mood {
	p.mu.Lock()
	defer p.mu.Unlock()
	for m := p.moods[p.current]; m.Lasts > 0 && time.Since(p.changed) >= m.Lasts; m = p.moods[p.current] {
		p.current, p.changed = (p.current+1)%len(p.moods), p.changed.Add(m.Lasts)
		p.burstEnd = p.changed
	}
	return p.moods[p.current]
}

func (p *simPool) draw() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.random.Float64()
}

// inBurst leaves at least a burst's length between two bursts.
func (p *simPool) inBurst(m mood) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for m.BurstPart > 0 && !time.Now().Before(p.burstEnd) {
		lull := float64(m.Burst) * (1/m.BurstPart - 1)
		if !m.Regular {
			lull = float64(m.Burst) + (lull-float64(m.Burst))*p.random.ExpFloat64()
		}
		p.burstBegin = p.burstEnd.Add(time.Duration(lull))
		p.burstEnd = p.burstBegin.Add(m.Burst)
	}
	return m.BurstPart > 0 && !time.Now().Before(p.burstBegin)
}

func (p *simPool) dial() (net.Conn, error) {
	if time.Sleep(simLatency); p.mood().Unreachable {
		return nil, errors.New("connection refused")
	}
	near, far := net.Pipe()
	c := &simConn{simPool: p, Conn: far, closed: make(chan struct{})}
	p.running.Go(c.serve)
	return near, nil
}

type simConn struct {
	*simPool
	net.Conn
	closed  chan struct{}
	checked time.Time // when the pool will have checked the shares that it has read
}

func (c *simConn) sleep(d time.Duration) (open bool) {
	select {
	case <-time.After(d):
		return true
	case <-c.closed:
		return false
	}
}

func (c *simConn) say(format string, values ...any) {
	if !c.mood().Silent {
		fmt.Fprintf(c, format+"\n", values...)
	}
}

func (c *simConn) serve() {
	defer close(c.closed)
	defer c.Close()
	for lines := bufio.NewScanner(c); lines.Scan(); {
		var call struct {
			ID     int
			Method string
		}
		_ = json.Unmarshal(lines.Bytes(), &call)
		switch call.Method {
		case "mining.subscribe":
			c.say(`{"id":%d,"result":[[],"01",4]}`, call.ID)
		case "mining.authorize":
			c.running.Go(func() { c.sendJobs(call.ID) })
		case "mining.submit":
			c.judge(call.ID)
		}
	}
}

func (c *simConn) sendJobs(login int) {
	if !c.sleep(simLatency + c.mood().LoginTime) {
		return
	}
	c.say(`{"id":%d,"result":true}`, login)
	const step = time.Second
	for n := 0; ; n++ {
		m := c.mood()
		if m.RaiseAfter > 0 && time.Duration(n)*step >= m.RaiseAfter {
			m.Difficulty = 100
		}
		if n%int(simJobPeriod/step) == 0 {
			c.say(`{"method":"mining.set_difficulty","params":[%g]}`, cmp.Or(m.Difficulty, 1))
			c.say(`{"method":"mining.notify","params":["%d","%064x","","",[],"20000000","1b0404cb","6b2e9d3a",true]}`, n, n)
		}
		if !c.sleep(step) || m.Unreachable || m.HangUpEvery > 0 && c.draw() < float64(step)/float64(m.HangUpEvery) {
			c.Close()
			return
		}
	}
}

func (c *simConn) judge(id int) {
	m, answer, delay := c.mood(), `"result":true`, simLatency
	switch {
	case c.draw() < m.HangUp:
		c.Close()
		return
	case c.draw() < m.Ignored:
		return
	case c.inBurst(m), c.draw() < m.Stale:
		answer = `"error":[21,"Job not found"]`
	case c.draw() < m.Rejected:
		answer = fmt.Sprintf(`"error":[20,%q]`, m.Reason)
	case c.draw() < m.Late:
		delay = simLateBy
	}
	c.checked = time.Now().Add(max(time.Until(c.checked), 0) + m.CheckTime)
	delay += time.Until(c.checked)
	c.running.Go(func() {
		if c.sleep(delay) {
			c.say(`{"id":%d,%s}`, id, answer)
		}
	})
}

// A minute is what happened to a simulated rig in one.
type minute struct {
	withJob         time.Duration
	shares          int
	found, accepted float64 // in difficulty
	problem         bool    // shown at some time
}

// paidIn returns the time with a job, times the accepted part of the work that was found.
func paidIn(minutes []minute) (part float64, sum minute) {
	for _, m := range minutes {
		sum = minute{sum.withJob + m.withJob, sum.shares + m.shares, sum.found + m.found, sum.accepted + m.accepted, sum.problem || m.problem}
	}
	return sum.withJob.Minutes() / float64(len(minutes)) * sum.accepted / sum.found, sum
}

// A simRig is the [source.Sink] of a simulation, and its record.
type simRig struct {
	*Source
	shareInterval time.Duration // at difficulty 1
	began         time.Time
	newJob        chan struct{}

	mu       sync.Mutex
	job      *work.Job
	minutes  []minute
	moves    []time.Duration          // when the rig changed pool
	pool     uint64                   // that gave the last job
	paidAt   map[uint64]time.Duration // when each pool first accepted a share
	problems []shownProblem
}

// A shownProblem is a problem as it was first seen.
type shownProblem struct {
	status.Problem
	at time.Duration
}

// simulate runs a rig on pools that each have a list of moods.
func simulate(t *testing.T, seed uint64, shareInterval, length time.Duration, pools ...[]mood) (r *simRig) {
	synctest.Test(t, func(t *testing.T) {
		r = &simRig{shareInterval: shareInterval, began: time.Now(), newJob: make(chan struct{}, 1), paidAt: map[uint64]time.Duration{}}
		r.minutes = make([]minute, length/time.Minute+2)
		var running sync.WaitGroup
		byAddress := map[string]*simPool{}
		config := Config{Rules: simRules, Dial: func(_ context.Context, _, address string) (net.Conn, error) { return byAddress[address].dial() }}
		for i, moods := range pools {
			address := fmt.Sprint("pool:", i+1)
			byAddress[address] = &simPool{moods: moods, random: rand.New(rand.NewPCG(seed, uint64(i+1))), changed: r.began, burstEnd: r.began, running: &running}
			pool, _ := stratum.ParseURL("wallet:x@" + address)
			config.Upstreams = append(config.Upstreams, Stratum(pool)...)
		}
		var err error
		if r.Source, err = New(config); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), length)
		defer cancel()
		running.Go(func() { _ = r.Run(ctx, r) })
		running.Go(func() { r.search(ctx, rand.New(rand.NewPCG(seed, 0))) })
		r.watch(ctx)
		running.Wait()
		r.minutes = r.minutes[:length/time.Minute]
	})
	return r
}

var simRules = work.Rules{Factor: 1, CoinbaseHash: work.DoubleSHA256, Lookalike: "other"}

func (r *simRig) search(ctx context.Context, random *rand.Rand) {
	for nonce := uint64(0); ctx.Err() == nil; nonce++ {
		r.mu.Lock()
		job := r.job
		r.mu.Unlock()
		var found <-chan time.Time
		if job != nil {
			found = time.After(time.Duration(random.ExpFloat64() * job.Difficulty * float64(r.shareInterval)))
		}
		began, share := time.Now(), false
		select {
		case <-found:
			share = true
		case <-r.newJob:
		case <-ctx.Done():
		}
		if job != nil {
			r.countTime(began)
		}
		if share {
			r.Submit(ctx, work.Share{Template: &work.Template{Job: job, Space: job.Space}, Nonce: nonce})
		}
	}
}

func (r *simRig) countTime(since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for at, end := since.Sub(r.began), time.Since(r.began); at < end; at = (at + time.Minute).Truncate(time.Minute) {
		r.minutes[at/time.Minute].withJob += min(end, (at+time.Minute).Truncate(time.Minute)) - at
	}
}

// watch looks at the problems once a second, as the rig's monitor does.
func (r *simRig) watch(ctx context.Context) {
	var shown []status.Problem
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		var snapshot status.Snapshot
		r.Describe(&snapshot)
		r.mu.Lock()
		for _, problem := range snapshot.Health.Problems {
			r.now().problem = true
			if !slices.ContainsFunc(shown, problem.Same) {
				r.problems = append(r.problems, shownProblem{problem, time.Since(r.began)})
			}
		}
		shown = snapshot.Health.Problems
		r.mu.Unlock()
	}
}

func (r *simRig) now() *minute { return &r.minutes[time.Since(r.began)/time.Minute] }

func (r *simRig) SetJob(job *work.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.job = job; job != nil {
		pool := job.Connection >> entryIDShift
		if r.pool != 0 && r.pool != pool {
			r.moves = append(r.moves, time.Since(r.began))
		}
		r.pool = pool
	}
	select {
	case r.newJob <- struct{}{}:
	default:
	}
}

func (r *simRig) Judge(v stratum.Verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	job, m := v.Share.Template.Job, r.now()
	m.shares, m.found = m.shares+1, m.found+job.Difficulty
	if v.Outcome == stratum.Accepted {
		m.accepted += job.Difficulty
		if pool := job.Connection >> entryIDShift; r.paidAt[pool] == 0 {
			r.paidAt[pool] = time.Since(r.began)
		}
	}
}

func (r *simRig) Hashrate() float64 { return (1 << 32) / r.shareInterval.Seconds() }
