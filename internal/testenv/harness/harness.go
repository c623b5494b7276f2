// Package harness starts lode and its peers as processes on loopback, and reads
// what they say.
//
// The binary is built from the checkout, unless $LODEBIN names one.
package harness

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv"
)

// waitLimit bounds every wait. It is long, since only a failing test reaches it.
const waitLimit = 90 * time.Second

var (
	binary      string // the path of the program under test
	cacheFolder string // stands in for the user's, where lode keeps its choices of kernel
)

// Main is the body of a TestMain: it finds or builds lode, and runs the tests.
func Main(m *testing.M) int {
	// Under nohup, lode would inherit an ignored SIGHUP and outlive its terminal.
	// A signal that is caught is not inherited.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}

	dir, err := os.MkdirTemp("", "lode-e2e")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir)

	cacheFolder = filepath.Join(dir, "cache")
	if binary = os.Getenv("LODEBIN"); binary != "" {
		return m.Run()
	}
	binary = filepath.Join(dir, "lode")
	build := exec.Command("go", "build", "-o", binary, "./cmd/lode")
	build.Dir, build.Env = testenv.Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Printf("building lode: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// DetectsRaces reports whether the binary was built with the race detector.
func DetectsRaces(t testing.TB) bool {
	t.Helper()
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

var (
	firstPort = rand.Uint32()
	portsUsed atomic.Uint32
)

// FreeAddr returns a loopback address for another program to listen on. Its
// port is below those that the kernel picks, so it stays free meanwhile.
func FreeAddr(t testing.TB) (addr string) {
	t.Helper()
	Eventually(t, "a free port", func() bool {
		addr = fmt.Sprintf("127.0.0.1:%d", 20_000+(firstPort+portsUsed.Add(1))%12_000)
		listener, err := net.Listen("tcp", addr)
		return err == nil && listener.Close() == nil
	})
	return addr
}

// AwaitListener waits until something listens on addr.
func AwaitListener(t testing.TB, addr string) {
	t.Helper()
	Eventually(t, "a listener on "+addr, func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
}

// StartPool runs the local pool in this process until the test ends.
func StartPool(t testing.TB, config localpool.Config) *localpool.Pool {
	t.Helper()
	config.Listen = "127.0.0.1:0"
	if config.Vault == "" {
		config.Vault = filepath.Join(t.TempDir(), "vault.txt")
	}
	p, err := localpool.New(config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := p.Run(ctx); err != nil {
			t.Errorf("the pool stopped: %v", err)
		}
	})
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return p
}
