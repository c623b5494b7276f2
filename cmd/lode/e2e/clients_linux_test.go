package e2e

import (
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/keccak"
)

// dial connects until the test ends, and sends some text.
func dial(t *testing.T, addr, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	if err == nil {
		t.Cleanup(func() { conn.Close() })
		_, err = io.WriteString(conn, text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

// A keep-alive connection stays for 90 s, so these tests fail at a shorter time.
const (
	keepAlive   = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
	answerLimit = 30 * time.Second
)

func wantHealthy(t *testing.T, m *harness.Miner) {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: answerLimit}
	response, err := client.Get("http://" + m.Addr + "/healthz")
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
}

func TestIdleClientsDoNotShutOutTheProbes(t *testing.T) {
	t.Parallel()
	m := harness.Mine(t, demo...)
	for range 1100 {
		dial(t, m.Addr, keepAlive)
	}
	wantHealthy(t, m)
}

func TestIdleClientsLeaveDescriptorsForThePool(t *testing.T) {
	t.Parallel()
	poolAddr, apiAddr := harness.FreeAddr(t), harness.FreeAddr(t)
	m := harness.MineWith(t, harness.InShell(`ulimit -n 32 && exec "$@"`),
		slices.Concat([]string{"-a", "keccak", "-o", poolAddr, "-u", worker, "-R", "0.1", "-b", apiAddr}, oneThread)...)
	for range 40 {
		dial(t, m.Addr, keepAlive)
		dial(t, m.Addr, "")
		dial(t, apiAddr, "")
	}
	wantHealthy(t, m)
	if reply, err := io.ReadAll(dial(t, apiAddr, "summary")); !strings.HasPrefix(string(reply), "NAME=lode") {
		t.Errorf("the API gives %q, %v", reply, err)
	}

	pool := quickPool(t, keccak.Keccak)
	serveEach(t, listen(t, poolAddr), func(client net.Conn) { forward(t, client, client, pool.Addr()) })
	m.AwaitAccepted(1)
	m.Stop()
	if strings.Contains(m.Output(), "too many open files") {
		t.Error("it ran out of descriptors")
	}
}
