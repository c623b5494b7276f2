package dial

import (
	"context"
	"errors"
	"net"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

const (
	refuses     = -1
	unreachable = -2
	hangs       = time.Hour
)

// A network has a name's addresses, and the time that each takes to connect.
type network struct {
	Picker
	t         *testing.T
	addresses string
}

type socket struct {
	net.Conn
	host string
}

func newNetwork(t *testing.T, addresses string, delays map[string]time.Duration) *network {
	n := &network{t: t, addresses: addresses}
	n.Lookup = func(context.Context, string) (found []net.IPAddr, _ error) {
		for address := range strings.FieldsSeq(n.addresses) {
			found = append(found, net.IPAddr{IP: net.ParseIP(address)})
		}
		return found, nil
	}
	n.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address)
		switch delays[host] {
		case refuses:
			return nil, syscall.ECONNREFUSED
		case unreachable:
			return nil, syscall.ENETUNREACH
		}
		select {
		case <-time.After(delays[host]):
			near, _ := net.Pipe()
			return socket{near, host}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return n
}

func (n *network) want(host string, within time.Duration) {
	n.t.Helper()
	began := time.Now()
	got, err := n.DialContext(n.t.Context(), "tcp", "pool.example:1")
	if err != nil || got.(socket).host != host || time.Since(began) > within {
		n.t.Fatalf("want %s within %v, got %v after %v: %v", host, within, got, time.Since(began), err)
	}
}

func TestPickerStaysUntilItIsMovedOnAndThenTriesEachInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, "127.0.0.1 127.0.0.2 127.0.0.3", nil)
		for _, host := range []string{"127.0.0.1", "127.0.0.2", "127.0.0.3", "127.0.0.1", "127.0.0.2"} {
			n.MoveOn()
			n.want(host, 0)
			n.want(host, 0)
		}
		n.addresses = "127.0.0.4 127.0.0.3 127.0.0.2"
		n.want("127.0.0.2", 0)
		n.addresses = "127.0.0.3 127.0.0.4"
		n.want("127.0.0.4", 0)
	})
}

func TestPickerFallsBackQuickly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delays := map[string]time.Duration{"::1": hangs, "::2": hangs, "::3": hangs, "127.0.0.1": refuses}
		newNetwork(t, "127.0.0.1 127.0.0.2", delays).want("127.0.0.2", 0)
		n := newNetwork(t, "::1 ::2 ::3 127.0.0.2", delays)
		n.want("127.0.0.2", headStart)
		n.want("127.0.0.2", 0)
	})
}

func TestNearAddressThatGaveNoWorkDoesNotBeatAFarAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, "127.0.0.1 127.0.0.2", map[string]time.Duration{"127.0.0.2": 2 * headStart})
		n.want("127.0.0.1", 0)
		n.MoveOn()
		n.want("127.0.0.2", 2*headStart)
		n.want("127.0.0.2", 2*headStart)
	})
}

func TestPickerReportsWhyNoAddressConnected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delays := map[string]time.Duration{"127.0.0.1": refuses, "127.0.0.2": hangs, "127.0.0.3": hangs, "::1": unreachable}
		for addresses, want := range map[string]error{
			"127.0.0.1": syscall.ECONNREFUSED, "127.0.0.2 127.0.0.3": context.DeadlineExceeded,
			// A machine without IPv6 must not blame that for a server which is down.
			"127.0.0.1 ::1": syscall.ECONNREFUSED, "127.0.0.2 ::1": context.DeadlineExceeded,
		} {
			n := newNetwork(t, addresses, delays)
			for attempt := range 3 {
				ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
				if _, err := n.DialContext(ctx, "tcp", "pool.example:1"); !errors.Is(err, want) {
					t.Errorf("%s gives %v at attempt %d", addresses, err, attempt)
				}
				cancel()
				n.MoveOn()
			}
		}
		_, err := newNetwork(t, "", nil).DialContext(t.Context(), "tcp", "pool.example:1")
		if _, ok := errors.AsType[*net.DNSError](err); !ok {
			t.Errorf("a name with no address gives %v", err)
		}
	})
}

func TestFailedLookupIsNotHeldAgainstAnAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t, "127.0.0.1 127.0.0.2", nil)
		n.want("127.0.0.1", 0)
		n.addresses = ""
		if _, err := n.DialContext(t.Context(), "tcp", "pool.example:1"); err == nil {
			t.Fatal("a name with no address connects")
		}
		n.MoveOn()
		n.addresses = "127.0.0.1 127.0.0.2"
		n.want("127.0.0.1", 0)
	})
}

func TestLiteralAddressIsDialedAsItIsWritten(t *testing.T) {
	for _, address := range []string{"127.0.0.1:1", "[::1]:1", "[fe80::1%eth0]:1"} {
		var dialed string
		p := Picker{Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialed = address
			return socket{}, nil
		}}
		if _, err := p.DialContext(t.Context(), "tcp", address); err != nil || dialed != address {
			t.Errorf("%s was dialed as %s: %v", address, dialed, err)
		}
	}
}
