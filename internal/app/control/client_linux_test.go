package control

import (
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Linux drops what comes to a listener whose queue is full, as a firewall would.
func TestAHostThatDropsPacketsHasNoMiner(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	raw, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil || raw.Control(func(fd uintptr) { err = syscall.Listen(int(fd), 0) }) != nil || err != nil {
		t.Fatalf("the queue was not shortened: %v", err)
	}
	client := Client{Address: listener.Addr().String()}
	queued, err := net.Dial("tcp", client.Address)
	if err != nil {
		t.Fatal(err)
	}
	defer queued.Close()
	if _, err := client.call(t.Context(), http.MethodGet, "status", 4*time.Second); err == nil || !strings.Contains(err.Error(), "no lode answers") {
		t.Errorf("got %v", err)
	}
}
