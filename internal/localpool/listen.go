package localpool

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"
)

// What a client may cost the pool.
const (
	maxConnections = 4096     // more wait their turn
	maxMessage     = 16 << 10 // bytes; real ones have a few hundred
	loginTimeout   = 30 * time.Second
	writeTimeout   = 30 * time.Second
)

// tlsHandshake is the first byte that a TLS client sends.
const tlsHandshake = 0x16

// accept serves connections until ctx ends, and returns once they are closed.
func (p *Pool) accept(ctx context.Context) {
	var connections sync.WaitGroup
	defer connections.Wait()
	context.AfterFunc(ctx, func() { p.listener.Close() })
	for {
		conn, err := p.listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() { p.serve(ctx, conn) })
		case ctx.Err() != nil:
			return
		default: // out of descriptors, most likely, until some miner leaves
			p.config.Log.Warn("pool cannot take a connection", "error", err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// serve tells a connection's transport from its first bytes. In all of them,
// the client speaks first.
func (p *Pool) serve(ctx context.Context, raw net.Conn) {
	defer raw.Close()
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	_ = raw.SetDeadline(time.Now().Add(loginTimeout))

	conn, first := peek(raw)
	if first == tlsHandshake {
		conn, first = peek(tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{p.certificate}, MinVersion: tls.VersionTLS12}))
	}
	if 'A' <= first && first <= 'Z' { // an HTTP method
		p.serveHTTP(ctx, conn)
	} else {
		p.serveStream(ctx, conn)
	}
}

// peek returns a connection's first byte, or 0 if it has none, and the
// connection with that byte still to be read.
func peek(conn net.Conn) (net.Conn, byte) {
	peeked := peekedConn{conn, bufio.NewReaderSize(conn, 16)}
	first, err := peeked.reader.Peek(1)
	if err != nil {
		conn.Close()
		return conn, 0
	}
	return peeked, first[0]
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
