package localpool

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

var errHungUp = errors.New("it hung up")

// A stream carries lines of JSON, both ways.
type stream interface {
	io.ReadWriteCloser
	RemoteAddr() net.Addr
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// serveStream runs a session until its miner leaves. Nothing is queued: a miner
// that reads slowly holds up its own two goroutines, and misses templates.
func (p *Pool) serveStream(ctx context.Context, conn stream) {
	s := p.newSession(conn.RemoteAddr().String())
	_ = conn.SetReadDeadline(time.Now().Add(loginTimeout))

	pushing, stop := context.WithCancel(ctx)
	var pusher sync.WaitGroup
	pusher.Go(func() { s.pushJobs(pushing, conn) })
	err := s.answerRequests(ctx, conn)
	stop()
	conn.Close()
	pusher.Wait()

	s.logout()
	switch {
	case ctx.Err() != nil:
	case s.worker != "":
		p.config.Log.Info("pool lost a worker", "worker", s.worker, "reason", err)
	default:
		p.config.Log.Debug("pool lost a connection", "from", s.remote, "reason", err)
	}
}

// answerRequests returns why it stopped.
func (s *session) answerRequests(ctx context.Context, conn stream) error {
	lines := bufio.NewScanner(conn)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var r request
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			return fmt.Errorf("it sent something other than a request: %w", err)
		}
		if err := s.send(conn, func() []message { return s.answer(ctx, r) }); err != nil {
			return err
		}
		if s.worker != "" {
			_ = conn.SetReadDeadline(time.Time{}) // a slow miner may have nothing to say for hours
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return errHungUp
}

// pushJobs sends a job with each template, and when a lack of shares lowers the difficulty.
func (s *session) pushJobs(ctx context.Context, conn stream) {
	ticks := time.Tick(time.Second)
	for {
		replaced := s.pool.chain.latest.Load().replaced
		if s.send(conn, s.dueJob) != nil {
			conn.Close()
			return
		}
		select {
		case <-replaced:
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// send writes what compose returns. Doing both under the lock keeps the jobs
// on the wire in the order that the session issued them.
func (s *session) send(conn stream, compose func() []message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range compose() {
		_ = conn.SetWriteDeadline(time.Now().Add(writeTimeout))
		if err := json.NewEncoder(conn).Encode(m); err != nil {
			return err
		}
	}
	return nil
}
