package e2e

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
)

func listen(t *testing.T, addr string) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// serveEach handles a listener's connections, each on a goroutine that the test waits for.
func serveEach(t *testing.T, listener net.Listener, handle func(net.Conn)) {
	var handlers sync.WaitGroup
	handlers.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			handlers.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(t.Context(), func() { conn.Close() })()
				handle(conn)
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		handlers.Wait()
	})
}

// together runs the two directions of a relay. When either ends, so do both.
func together(a, b net.Conn, directions ...func()) {
	var running sync.WaitGroup
	for _, direction := range directions {
		running.Go(func() {
			direction()
			a.Close()
			b.Close()
		})
	}
	running.Wait()
}

// forward joins a client, whose bytes are read from said, to a server.
func forward(t *testing.T, client net.Conn, said io.Reader, addr string) {
	forwardOver(t, client, said, "tcp", addr)
}

func forwardOver(t *testing.T, client net.Conn, said io.Reader, network, addr string) {
	server, err := net.Dial(network, addr)
	if err != nil {
		t.Error(err)
		return
	}
	together(client, server, func() { _, _ = io.Copy(server, said) }, func() { _, _ = io.Copy(client, server) })
}

// breakableFront returns an address that leads to a server, and a function that ends
// every connection there for good.
func breakableFront(t *testing.T, server string) (addr string, breakIt func()) {
	front := listen(t, "127.0.0.1:0")
	broken, breakIt := context.WithCancel(t.Context())
	serveEach(t, front, func(miner net.Conn) {
		if broken.Err() == nil {
			defer context.AfterFunc(broken, func() { miner.Close() })()
			forward(t, miner, miner, server)
		}
	})
	return front.Addr().String(), breakIt
}
