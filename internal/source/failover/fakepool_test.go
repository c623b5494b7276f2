package failover

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/lodeminer/lode/stratum"
)

// A behavior is how a fake pool behaves.
type behavior int

const (
	healthy         behavior = iota
	unreachable              // connections fail at once
	blackHole                // connections hang
	silent                   // reads, and says nothing
	notReading               // sends jobs, and reads nothing
	ignoringShares           // sends jobs, and answers no share
	jobless                  // answers, and sends no job
	refusingLogin            // refuses the login
	flooding                 // sends a message with no end
	redirecting              // sends the miner to port 2
	crashing                 // hangs up a second after the login
	dropping                 // hangs up after its first job
	droppingAtShare          // hangs up on a share
)

// A fakePool speaks Stratum v1 over pipes, and never answers an optional call.
type fakePool struct {
	name      string
	jobPeriod time.Duration
	latency   time.Duration // of an answer to a share
	shareCost time.Duration // for which each share holds up the next
	keepsJobs bool          // its jobs are not clean
	opening   string        // a line that it sends before its first job
	sessionID string        // in its answer to the subscription
	factor    *big.Rat      // the miner's -f for it

	mu       sync.Mutex
	behavior behavior
	refusal  refusal
	conns    []net.Conn
	dials    []time.Time
	accepted int
	foreign  int // shares for another connection's job
}

// A refusal returns the error, as JSON, with which to answer a share, or "" to
// accept it. It gets the share's number on its connection, from 1.
type refusal func(c *fakeConn, share int) string

func (p *fakePool) refuse(r refusal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusal = r
}

func newPool(name string) *fakePool { return &fakePool{name: name, jobPeriod: 2 * time.Second} }

func (p *fakePool) upstream() Upstream {
	pool, _ := stratum.ParseURL("wallet:secret@" + p.name)
	pool.DiffFactor = p.factor
	return Stratum(pool)[0]
}

func (p *fakePool) attempts() int { return len(locked(&p.mu, &p.dials)) }

// connected returns how many of the pool's connections are open.
func (p *fakePool) connected() (n int) {
	for _, c := range locked(&p.mu, &p.conns) {
		if isOpen(c) {
			n++
		}
	}
	return n
}

func isOpen(c net.Conn) bool { return c.SetDeadline(time.Time{}) == nil }

func locked[T any](mu *sync.Mutex, value *T) T {
	mu.Lock()
	defer mu.Unlock()
	return *value
}

func (p *fakePool) is(b behavior) bool { return locked(&p.mu, &p.behavior) == b }

func (p *fakePool) set(b behavior) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.behavior = b
}

// fail sets a behavior, and hangs up if that is one that takes no connections.
func (p *fakePool) fail(b behavior) {
	if p.set(b); b == unreachable || b == blackHole || b == refusingLogin {
		p.hangUp()
	}
}

func (p *fakePool) hangUp() {
	for _, c := range locked(&p.mu, &p.conns) {
		c.Close()
	}
}

func (p *fakePool) dial(ctx context.Context, running *sync.WaitGroup) (net.Conn, error) {
	p.mu.Lock()
	p.dials = append(p.dials, time.Now())
	p.mu.Unlock()
	switch {
	case p.is(unreachable):
		return nil, errors.New("connection refused")
	case p.is(blackHole):
		<-ctx.Done()
		return nil, ctx.Err()
	}
	near, far := net.Pipe()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = append(p.conns, far)
	c := &fakeConn{fakePool: p, Conn: far, prefix: fmt.Sprint(p.name, "/", len(p.conns), "/"), opened: time.Now(), running: running}
	running.Go(c.serve)
	return pipeEnd{near, far}, nil
}

// A pipeEnd closes the pool's end with its own, since a pool that is not reading never would.
type pipeEnd struct {
	net.Conn
	far net.Conn
}

func (c pipeEnd) Close() error { return errors.Join(c.Conn.Close(), c.far.Close()) }

type fakeConn struct {
	*fakePool
	net.Conn
	prefix  string // of its jobs' ids
	opened  time.Time
	shares  int
	running *sync.WaitGroup
}

func (c *fakeConn) say(format string, values ...any) {
	if !c.is(silent) {
		fmt.Fprintf(c, format+"\n", values...)
	}
}

func (c *fakeConn) serve() {
	for lines := bufio.NewScanner(c); lines.Scan(); {
		var call struct {
			ID     int
			Method string
			Params []string
		}
		_ = json.Unmarshal(lines.Bytes(), &call)
		switch call.Method {
		case "mining.subscribe":
			c.say(`{"id":%d,"result":[[["mining.notify",%q]],"01",4]}`, call.ID, c.sessionID)
		case "mining.authorize":
			c.authorize(call.ID)
		case "mining.submit":
			c.judge(call.ID, call.Params[1])
		}
	}
}

func (c *fakeConn) authorize(id int) {
	switch {
	case c.is(refusingLogin):
		c.say(`{"id":%d,"result":false,"error":[24,"Unknown wallet"]}`, id)
	case c.is(redirecting):
		c.say(`{"id":null,"method":"client.reconnect","params":["",2,60]}`)
	default:
		c.say(`{"id":%d,"result":true}`, id)
		c.running.Go(c.sendJobs)
	}
}

func (c *fakeConn) sendJobs() {
	if c.opening != "" {
		c.say("%s", c.opening)
	}
	for n := 0; isOpen(c); n++ {
		if c.is(flooding) {
			c.set(healthy)
			c.say("%s", strings.Repeat("a", 2<<20))
		} else if !c.is(jobless) {
			c.say(`{"method":"mining.notify","params":["%s%d","%064x","","",[],"20000000","1b0404cb","6b2e9d3a",%t]}`,
				c.prefix, n, n, !c.keepsJobs)
		}
		if c.is(crashing) {
			time.Sleep(time.Second)
			c.Close()
		}
		if c.is(dropping) {
			c.Close()
		}
		time.Sleep(c.jobPeriod)
	}
}

func (c *fakeConn) judge(id int, job string) {
	for c.is(notReading) && isOpen(c) {
		time.Sleep(time.Second)
	}
	time.Sleep(c.shareCost)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !strings.HasPrefix(job, c.prefix) {
		c.foreign++
	}
	if c.behavior == ignoringShares || c.behavior == silent || c.behavior == notReading {
		return
	}
	if c.behavior == droppingAtShare {
		c.Close()
		return
	}
	answer := `"result":true`
	if c.shares++; c.refusal != nil && c.refusal(c, c.shares) != "" {
		answer = `"error":` + c.refusal(c, c.shares)
	} else {
		c.accepted++
	}
	c.running.Go(func() {
		time.Sleep(c.latency)
		c.say(`{"id":%d,%s}`, id, answer)
	})
}
