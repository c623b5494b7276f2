package connlimit

import (
	"bufio"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

// pipes is a listener whose clients are in memory.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return nil }

// dial connects and sends some text.
func (p pipes) dial(t *testing.T, text string) net.Conn {
	client, server := net.Pipe()
	t.Cleanup(func() { client.Close() })
	p <- server
	if text != "" {
		_, _ = io.WriteString(client, text)
	}
	synctest.Wait()
	return client
}

// startEcho serves two clients at a time, and returns each line after a delay.
func startEcho(t *testing.T, delay time.Duration) pipes {
	inner := make(pipes)
	t.Cleanup(func() { inner.Close() })
	listener := Listener(inner, 2)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					time.Sleep(delay)
					_, _ = conn.Write(lines.Bytes())
				}
			}()
		}
	}()
	return inner
}

func isAnswered(client net.Conn) bool {
	_, err := client.Read(make([]byte, 16))
	return err == nil
}

func TestClientsThatHoldAPlaceGiveWay(t *testing.T) {
	for name, tc := range map[string]struct {
		sends  string
		within time.Duration
	}{
		"silent":         {"", idleGrace},
		"half a request": {"hal", busyGrace},
		"never reads":    {"request\n", busyGrace},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := startEcho(t, 0)
			oldest := server.dial(t, tc.sends)
			time.Sleep(time.Millisecond)
			newer := server.dial(t, tc.sends)
			began := time.Now()
			if !isAnswered(server.dial(t, "ping\n")) || time.Since(began) > tc.within {
				t.Errorf("%s: no answer within %v", name, tc.within)
			}
			// Only a pipe that is closed refuses a deadline.
			if oldest.SetDeadline(time.Time{}) == nil || newer.SetDeadline(time.Time{}) != nil {
				t.Errorf("%s: the oldest alone should be closed", name)
			}
		})
	}
}

func TestARequestOutlastsAStreamOfIdleClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startEcho(t, busyGrace/2)
		client := server.dial(t, "ping\n")
		for range busyGrace / 2 / idleGrace {
			server.dial(t, "")
		}
		if !isAnswered(client) {
			t.Error("the client was closed while it was being served")
		}
	})
}
