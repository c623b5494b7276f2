//go:build interop && linux

package e2e

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/testenv/harness"
)

// A connMode is how the relay treats one connection, for as long as it lasts.
type connMode int

const (
	healthy        connMode = iota
	silent                  // nothing gets through, either way
	notReading              // jobs come, but nothing is read
	ignoringShares          // jobs come, and shares are read but not answered
	jobless                 // everything but jobs gets through
	refusingLogin           // the login is refused
	trickling               // everything gets through, a few bytes at a time
	rejecting               // every share is rejected, and none passed on
	callingStale            // every share is called stale, and none passed on
	raising                 // the next job is announced as easier than it is, and the truth follows it
	overcharging            // the pool's changes of difficulty are held back
)

// A relay stands between a miner and a Stratum v1 pool, to be made to fail.
// The miner takes its two ports for two pools.
type relay struct {
	t               *testing.T
	pool            string
	primary, backup *relayPort

	mu       sync.Mutex // guards the rest, and the connections' fields
	conns    map[*relayConn]bool
	nextMode connMode   // that of the next connection
	active   *relayConn // the one that passed the latest share
	jobSent  time.Time  // when the job of that share was sent
	rejected uint64     // shares that the relay itself has rejected
}

// A relayPort is a port that can be closed and opened again.
type relayPort struct {
	addr     string
	listener net.Listener
	mode     connMode // that of its new connections
}

// A relayConn is one of the miner's connections.
type relayConn struct {
	port    *relayPort
	miner   net.Conn
	writing sync.Mutex // keeps injected lines whole
	ended   chan struct{}

	mode       connMode
	sent       map[string]time.Time // by job ID, since the last clean one
	lastJob    wireMessage
	difficulty float64 // the last that the pool set
}

// A wireMessage is a line of Stratum, as far as the relay reads it.
type wireMessage struct {
	ID     json.RawMessage   `json:"id"`
	Method string            `json:"method"`
	Params []json.RawMessage `json:"params"`
}

// The places of some params.
const (
	notifyID, notifyPrevious, notifyCoinbase, notifyBranches, notifyClean = 0, 1, 2, 4, 8
	submitJob                                                             = 1
)

func startRelay(t *testing.T, pool string) *relay {
	r := &relay{t: t, pool: pool, primary: &relayPort{addr: harness.FreeAddr(t)}, backup: &relayPort{addr: harness.FreeAddr(t)}, conns: make(map[*relayConn]bool)}
	r.open(r.primary)
	r.open(r.backup)
	return r
}

func (r *relay) open(p *relayPort) {
	p.listener = listen(r.t, p.addr)
	serveEach(r.t, p.listener, func(miner net.Conn) { r.serve(p, miner) })
}

// close refuses new connections at a port, and drops those that it has.
func (r *relay) close(p *relayPort) {
	p.listener.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.conns {
		if c.port == p {
			c.miner.Close()
		}
	}
}

// latest returns the connection of the latest share, and when its job was sent.
func (r *relay) latest() (*relayConn, time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.active, r.jobSent
}

func (r *relay) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *relay) serve(p *relayPort, miner net.Conn) {
	pool, err := net.Dial("tcp", r.pool)
	if err != nil {
		r.t.Error(err)
		return
	}
	c := &relayConn{port: p, miner: miner, ended: make(chan struct{}), sent: make(map[string]time.Time)}
	r.locked(func() { c.mode, r.nextMode, r.conns[c] = cmp.Or(r.nextMode, p.mode), healthy, true })
	defer r.locked(func() { delete(r.conns, c) })
	together(miner, pool, func() { r.up(c, pool) }, func() { r.down(c, pool) })
}

// up passes the miner's lines to the pool.
func (r *relay) up(c *relayConn, pool net.Conn) {
	for line, m := range messages(c.miner) {
		isShare := m.Method == "mining.submit"
		var mode connMode
		r.locked(func() {
			if mode = c.mode; isShare && mode == rejecting {
				r.rejected++
			}
			if isShare && (mode == healthy || mode == trickling) {
				if sent, known := c.sent[string(m.Params[submitJob])]; known {
					r.active, r.jobSent = c, sent
				}
			}
		})
		switch {
		case mode == notReading:
			<-c.ended
			return
		case mode == silent, mode == ignoringShares:
		case mode == refusingLogin && m.Method == "mining.authorize":
			c.refuse(m, 24, "Invalid address")
		case mode == rejecting && isShare:
			c.refuse(m, 20, "Internal error")
		case mode == callingStale && isShare:
			c.refuse(m, 21, "Job not found")
		default:
			_, _ = io.WriteString(pool, line) // down notices a dead pool
		}
	}
}

// down passes the pool's lines to the miner.
func (r *relay) down(c *relayConn, pool net.Conn) {
	defer close(c.ended)
	for line, m := range messages(pool) {
		var mode connMode
		r.locked(func() {
			c.note(m)
			mode, line = c.mode, c.alter(line, m)
		})
		if line != "" && c.write(line, mode == trickling) != nil {
			return
		}
	}
}

// note keeps what the faults need to know of a message from the pool.
func (c *relayConn) note(m wireMessage) {
	switch m.Method {
	case "mining.set_difficulty":
		_ = json.Unmarshal(m.Params[0], &c.difficulty) // the local pool sends a number
	case "mining.notify":
		if string(m.Params[notifyClean]) == "true" {
			clear(c.sent)
		}
		c.sent[string(m.Params[notifyID])], c.lastJob = time.Now(), m
	}
}

// alter returns what the miner gets in place of a line from the pool.
func (c *relayConn) alter(line string, m wireMessage) string {
	switch isJob := m.Method == "mining.notify"; {
	case c.mode == silent, c.mode == jobless && isJob, c.mode == overcharging && m.Method == "mining.set_difficulty":
		return ""
	case c.mode == raising && isJob:
		c.mode = healthy
		return setDifficulty(c.difficulty/4) + "\n" + line + setDifficulty(c.difficulty) + "\n"
	}
	return line
}

func (c *relayConn) refuse(call wireMessage, code int, reason string) {
	c.inject(fmt.Sprintf(`{"id":%s,"result":false,"error":[%d,%q,null]}`, call.ID, code, reason))
}

// inject sends the miner a line that the pool did not.
func (c *relayConn) inject(line string) { _ = c.write(line+"\n", false) } // the miner may well hang up

func (c *relayConn) write(text string, inPieces bool) error {
	const piece = 7
	c.writing.Lock()
	defer c.writing.Unlock()
	for ; inPieces && len(text) > piece; text = text[piece:] {
		if _, err := io.WriteString(c.miner, text[:piece]); err != nil {
			return err
		}
	}
	_, err := io.WriteString(c.miner, text)
	return err
}

// messages yields each whole line that comes from conn, and what it says.
func messages(conn net.Conn) iter.Seq2[string, wireMessage] {
	return func(yield func(string, wireMessage) bool) {
		for lines := bufio.NewReader(conn); ; {
			var m wireMessage
			line, err := lines.ReadString('\n')
			_ = json.Unmarshal([]byte(line), &m) // the pool is the judge of what is not JSON
			if err != nil || !yield(line, m) {
				return
			}
		}
	}
}
