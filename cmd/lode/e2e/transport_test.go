package e2e

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/keccak"
)

func TestEveryTransport(t *testing.T) {
	for _, scheme := range []string{"stratum+tcp", "stratum+ssl", "ws", "wss"} {
		t.Run(scheme, func(t *testing.T) {
			p := quickPool(t, keccak.Keccak)
			var pin []string
			if scheme == "stratum+ssl" || scheme == "wss" {
				pin = []string{"--tls-fingerprint", p.Fingerprint()}
			}
			wantGoodRun(t, mineAt(t, keccak.Keccak, scheme+"://"+p.Addr(), pin...), p)
		})
	}
}

func TestUnknownCertificateIsRefusedWithItsFingerprint(t *testing.T) {
	for name, flags := range map[string][]string{"no pin": nil, "wrong pin": {"--tls-fingerprint", strings.Repeat("ab", 32)}} {
		t.Run(name, func(t *testing.T) {
			p := quickPool(t, keccak.Keccak)
			m := mineAt(t, keccak.Keccak, "stratum+ssl://"+p.Addr(), flags...)
			m.AwaitProblem(status.PoolDown, p.Fingerprint())
			m.AwaitProblem(status.PoolDown, "--tls-fingerprint")
			m.Stop()
			if logins := p.Stats().Total.Logins; logins != 0 {
				t.Errorf("the miner logged in %d times", logins)
			}
		})
	}
}

func TestSOCKS5ProxyIsGivenTheName(t *testing.T) {
	for _, scheme := range []string{"stratum+ssl", "wss"} {
		t.Run(scheme, func(t *testing.T) {
			p := quickPool(t, keccak.Keccak)
			// Only the proxy knows that the pool is not on this port.
			proxy := startSOCKS5(t, "localhost", p.Addr())
			_, port, _ := net.SplitHostPort(harness.FreeAddr(t))
			m := mineAt(t, keccak.Keccak, scheme+"://localhost:"+port, "--proxy", "socks5://"+proxy, "--tls-fingerprint", p.Fingerprint())
			wantGoodRun(t, m, p)
		})
	}
}

// startSOCKS5 runs a proxy that takes requests for one name, unresolved, to one address.
func startSOCKS5(t *testing.T, name, target string) string {
	const version, connect, byName = 5, 1, 3
	want := append([]byte{version, connect, 0, byName, byte(len(name))}, name...)

	listener := listen(t, "127.0.0.1:0")
	serveEach(t, listener, func(client net.Conn) {
		read := func(size int) []byte {
			data := make([]byte, size)
			_, _ = io.ReadFull(client, data) // a short request is a wrong one
			return data
		}
		read(int(read(2)[1])) // the ways that it could log in
		_, _ = client.Write([]byte{version, 0})
		if request := read(len(want) + 2); !bytes.HasPrefix(request, want) {
			t.Errorf("the proxy was asked for %q, want %q and a port", request, want)
			return
		}
		_, _ = client.Write([]byte{version, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		forward(t, client, client, target)
	})
	return listener.Addr().String()
}
