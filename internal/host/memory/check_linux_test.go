package memory

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestCheckRefusesMoreThanIsAvailable(t *testing.T) {
	if err := Check(1 << 20); err != nil {
		t.Error(err)
	}
	if err := Check(1 << 50); err == nil || !strings.Contains(err.Error(), "is available") {
		t.Errorf("a pebibyte gave %v", err)
	}
}

func TestCheckMeetsTheLimitOnAddressSpace(t *testing.T) {
	var old unix.Rlimit
	usedKiB, ok := number(os.DirFS("/"), "proc/self/status", "VmSize:")
	if err := unix.Getrlimit(unix.RLIMIT_AS, &old); err != nil || !ok {
		t.Fatal("cannot read the limit or the size:", err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: usedKiB<<10 + 256<<20, Max: old.Max}); err != nil {
		t.Fatal(err)
	}
	refusal := Check(256 << 20)
	if err := unix.Setrlimit(unix.RLIMIT_AS, &old); err != nil {
		t.Fatal(err)
	}
	if refusal == nil || !strings.Contains(refusal.Error(), "ulimit") {
		t.Errorf("got %v", refusal)
	}
}
