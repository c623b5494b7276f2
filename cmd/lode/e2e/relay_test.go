//go:build interop

package e2e

import (
	"bufio"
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

// An ailment is a lasting fault of one connection.
type ailment int

const (
	healthy   ailment = iota
	silent            // nothing gets through, either way
	deaf              // jobs come, but nothing is read
	ignoring          // jobs come, and shares are read but not answered
	jobless           // everything but jobs gets through
	refusing          // the login is refused
	trickling         // everything gets through, a few bytes at a time
)

// A relay stands between a miner and a Stratum v1 pool, to be made to fail.
// The miner takes its two doors for two pools.
type relay struct {
	t               *testing.T
	pool            string
	primary, backup *door

	mu     sync.Mutex // guards the rest, and the links' fields
	links  map[*link]bool
	coming ailment   // that of the next link
	active *link     // the one that passed the latest share
	proven time.Time // when the job of that share was sent
}

// A door is a port that can be shut.
type door struct {
	addr     string
	listener net.Listener
}

// A link is one of the miner's connections.
type link struct {
	door    *door
	miner   net.Conn
	writing sync.Mutex // keeps injected lines whole
	ended   chan struct{}

	ailment ailment
	sent    map[string]time.Time // by job ID, since the last clean one
	lastJob wireMessage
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
	r := &relay{t: t, pool: pool, primary: &door{addr: harness.FreeAddr(t)}, backup: &door{addr: harness.FreeAddr(t)}, links: make(map[*link]bool)}
	r.open(r.primary)
	r.open(r.backup)
	return r
}

func (r *relay) open(d *door) {
	d.listener = listen(r.t, d.addr)
	serveEach(r.t, d.listener, func(miner net.Conn) { r.serve(d, miner) })
}

// shut refuses new connections at a door, and drops those that it has.
func (r *relay) shut(d *door) {
	d.listener.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	for l := range r.links {
		if l.door == d {
			l.miner.Close()
		}
	}
}

// latest returns the link of the latest share, and when its job was sent.
func (r *relay) latest() (*link, time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.active, r.proven
}

func (r *relay) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *relay) serve(d *door, miner net.Conn) {
	pool, err := net.Dial("tcp", r.pool)
	if err != nil {
		r.t.Error(err)
		return
	}
	l := &link{door: d, miner: miner, ended: make(chan struct{}), sent: make(map[string]time.Time)}
	r.locked(func() { l.ailment, r.coming, r.links[l] = r.coming, healthy, true })
	defer r.locked(func() { delete(r.links, l) })
	together(miner, pool, func() { r.up(l, pool) }, func() { r.down(l, pool) })
}

// up passes the miner's lines to the pool.
func (r *relay) up(l *link, pool net.Conn) {
	for line, m := range messages(l.miner) {
		var ailment ailment
		r.locked(func() {
			ailment = l.ailment
			if m.Method == "mining.submit" && (ailment == healthy || ailment == trickling) {
				if sent, known := l.sent[string(m.Params[submitJob])]; known {
					r.active, r.proven = l, sent
				}
			}
		})
		switch {
		case ailment == deaf:
			<-l.ended
			return
		case ailment == silent, ailment == ignoring:
		case ailment == refusing && m.Method == "mining.authorize":
			l.inject(fmt.Sprintf(`{"id":%s,"result":false,"error":[24,"Invalid address",null]}`, m.ID))
		default:
			_, _ = io.WriteString(pool, line) // down notices a dead pool
		}
	}
}

// down passes the pool's lines to the miner.
func (r *relay) down(l *link, pool net.Conn) {
	defer close(l.ended)
	for line, m := range messages(pool) {
		isJob := m.Method == "mining.notify"
		var ailment ailment
		r.locked(func() {
			if ailment = l.ailment; isJob {
				if string(m.Params[notifyClean]) == "true" {
					clear(l.sent)
				}
				l.sent[string(m.Params[notifyID])], l.lastJob = time.Now(), m
			}
		})
		if ailment == silent || ailment == jobless && isJob {
			continue
		}
		if l.write(line, ailment == trickling) != nil {
			return
		}
	}
}

// inject sends the miner a line that the pool did not.
func (l *link) inject(line string) { _ = l.write(line+"\n", false) } // the miner may well hang up

func (l *link) write(text string, inPieces bool) error {
	const piece = 7
	l.writing.Lock()
	defer l.writing.Unlock()
	for ; inPieces && len(text) > piece; text = text[piece:] {
		if _, err := io.WriteString(l.miner, text[:piece]); err != nil {
			return err
		}
	}
	_, err := io.WriteString(l.miner, text)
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
