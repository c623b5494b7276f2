package stratum

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

const (
	tickPeriod = 100 * time.Millisecond
	// maxClockStep is the longest that a running session goes without reading its clock.
	maxClockStep = 3 * tickPeriod
	// maxUnwritten lines leave room for a full window of shares.
	maxUnwritten = 2 * maxWindow

	// A connection that is told to end still sends for a moment, and then
	// waits for the answers, so that the miner's count agrees with the pool's.
	drainSendTime = 200 * time.Millisecond
	drainTime     = 1250 * time.Millisecond
	drainTick     = 50 * time.Millisecond
)

var errNotReading = errors.New("the pool has stopped reading")

// A conn joins a session to a stream. Reading and writing have a goroutine each,
// so jobs still arrive while the pool takes no shares.
type conn struct {
	*session
	frames    chan []byte // closed by the reader, after it has set readError
	readError error
	lines     chan []byte // closed by serve
}

// connect runs one session and returns it, or nil if the pool could not be reached.
func (c *Client) connect(ctx context.Context, connection uint64) (*session, error) {
	stream, err := c.openStream(ctx)
	if err != nil {
		return nil, err
	}
	conn := &conn{frames: make(chan []byte), lines: make(chan []byte, maxUnwritten)}
	conn.session = newSession(c, c.candidates[c.current], connection, conn.enqueue)
	conn.handshakeTimeout = c.handshakeLimit(c.options.ResponseTimeout)
	conn.serve(ctx, stream)
	if errors.Is(conn.end, errTextRefused) && !c.pool.BinaryFrames {
		c.options.Log.Info("the WebSocket bridge takes only binary frames", "pool", c.pool.String())
		c.pool.BinaryFrames = true
		return c.connect(ctx, connection)
	}
	return conn.session, conn.end
}

func (c *conn) enqueue(line []byte) {
	select {
	case c.lines <- line:
	default:
		c.fail(errNotReading)
	}
}

func (c *conn) serve(ctx context.Context, stream io.ReadWriteCloser) {
	var goroutines sync.WaitGroup
	goroutines.Go(func() {
		c.readError = readFrames(stream, func(frame []byte) { c.frames <- frame })
		close(c.frames)
	})
	goroutines.Go(func() {
		for line := range c.lines {
			if _, err := stream.Write(line); err != nil {
				return // the reader meets the same end, after the last answers
			}
		}
	})

	c.loop(ctx)
	if c.redirected() || ctx.Err() != nil {
		c.drain()
	}
	c.drop(c.queue.restart(nil), Lost)
	c.abandonRequests()

	stream.Close()
	close(c.lines)
	for frame := range c.frames { // unblocks the reader
		if !c.gotMessage {
			c.notePlainText(frame) // a prompt has no newline, and so comes only now
		}
	}
	goroutines.Wait()
}

func (c *conn) loop(ctx context.Context) {
	ticker := time.NewTicker(tickPeriod)
	defer ticker.Stop()
	c.protocol.startHandshake()
	for c.end == nil {
		select {
		case frame, ok := <-c.frames:
			c.read(frame, ok)
		case <-c.sendable():
			c.sendShare()
		case <-ticker.C:
			c.readWaiting()
			c.tick()
		case <-ctx.Done():
			c.fail(ctx.Err())
		}
	}
}

func (c *conn) read(frame []byte, ok bool) {
	if ok {
		c.receive(frame)
	} else {
		c.hangUp(rootCause(c.readError))
	}
}

// readWaiting takes the messages that have already come, so that no timeout is
// judged with its answer unread. It is bounded, since a pool may never pause.
func (c *conn) readWaiting() {
	for i := 0; i < maxWindow && c.end == nil; i++ {
		select {
		case frame, ok := <-c.frames:
			c.read(frame, ok)
		default:
			return
		}
	}
}

// drain sends the last shares of a session that has ended, and takes their answers.
func (c *conn) drain() {
	began := c.now()
	ticker := time.NewTicker(drainTick)
	defer ticker.Stop()
	for {
		elapsed := c.now().Sub(began)
		sending := elapsed < drainSendTime
		if elapsed >= drainTime || c.shares == 0 && (!sending || c.queue.empty()) {
			return
		}
		var sendable <-chan struct{}
		if sending {
			sendable = c.sendable()
		}
		select {
		case frame, ok := <-c.frames:
			if !ok {
				return
			}
			c.receive(frame)
		case <-sendable:
			c.sendShare()
		case <-ticker.C:
		}
	}
}

// sendable is ready when there is a share, and room for it in the window.
func (c *conn) sendable() <-chan struct{} {
	if !c.hasRoom() {
		return nil
	}
	return c.queue.filled
}

func (c *conn) sendShare() {
	if share, ok := c.queue.take(); ok {
		c.submit(share)
	}
}
