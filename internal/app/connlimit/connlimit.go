// Package connlimit bounds the connections of a server without shutting anyone
// out: when there are too many, an idle one is closed to make room.
package connlimit

import (
	"errors"
	"net"
	"sync"
	"time"
)

// How long a connection is safe from being closed for another's sake.
const (
	// idleGrace starts when the server waits for a request. It is enough to
	// read one that has arrived.
	idleGrace = 10 * time.Millisecond
	// busyGrace starts with a connection, a request or a write. It ends so that
	// half a request, or a reply that is never read, holds no place.
	busyGrace = 250 * time.Millisecond
)

// descriptorShare is the part of the process's descriptors that one server may
// have. The rest are for pools, drivers and files.
const descriptorShare = 8

// Listener wraps a listener so that no more than most of its connections are
// open, or an eighth of the process's descriptors if that is fewer.
func Listener(inner net.Listener, most int) net.Listener {
	most = max(min(most, maxDescriptors()/descriptorShare), 1)
	return &listener{Listener: inner, most: most, open: make(map[*conn]bool)}
}

type listener struct {
	net.Listener
	most int

	mu   sync.Mutex // also guards the fields of each conn
	open map[*conn]bool
}

// Accept takes one descriptor more than the limit while it makes room.
func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: accepted, listener: l}
	for {
		idlest, safeFor := l.admit(c)
		switch {
		case idlest == nil:
			return c, nil
		case safeFor > 0:
			time.Sleep(time.Millisecond) // another may close or fall idle sooner
		default:
			idlest.Close()
		}
	}
}

// admit adds a connection if there is room. If not, it returns the one whose
// grace ends first, and how much of that is left.
func (l *listener) admit(c *conn) (idlest *conn, safeFor time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) < l.most {
		l.open[c], c.safeUntil = true, time.Now().Add(busyGrace)
		return nil, 0
	}
	for other := range l.open {
		if idlest == nil || other.safeUntil.Before(idlest.safeUntil) {
			idlest = other
		}
	}
	return idlest, time.Until(idlest.safeUntil)
}

type conn struct {
	net.Conn
	listener *listener

	unanswered bool // bytes have been read since the last write
	safeUntil  time.Time
}

func (c *conn) Read(data []byte) (int, error) {
	c.listener.mu.Lock()
	if !c.unanswered {
		c.safeUntil = time.Now().Add(idleGrace)
	}
	c.listener.mu.Unlock()

	n, err := c.Conn.Read(data)

	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	if n > 0 && !c.unanswered {
		c.unanswered, c.safeUntil = true, time.Now().Add(busyGrace)
	}
	return n, err
}

func (c *conn) Write(data []byte) (int, error) {
	c.listener.mu.Lock()
	c.unanswered, c.safeUntil = false, time.Now().Add(busyGrace)
	c.listener.mu.Unlock()
	return c.Conn.Write(data)
}

// CloseWrite ends the sending side of a TCP connection.
func (c *conn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}

func (c *conn) Close() error {
	err := c.Conn.Close()
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	delete(c.listener.open, c)
	return err
}
