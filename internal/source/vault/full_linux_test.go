package vault

import (
	"errors"
	"maps"
	"strings"
	"syscall"
	"testing"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
)

// withRoomFor runs f while no file can grow beyond size. To a writer, that is
// a disk that fills in the middle of a record.
func withRoomFor(t *testing.T, size int, f func()) {
	t.Helper()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(size), Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	f()
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
}

func TestFullDisk(t *testing.T) {
	// The limit binds the files of the test runner too, so it must be large.
	before := strings.Repeat(recordA, 20_000)
	path := fileWith(t, before)
	var log statustest.Recorder
	v, err := Open(path, log.Logger())
	if err != nil {
		t.Fatal(err)
	}
	withRoomFor(t, len(before)+20, func() { err = v.Keep(coinOf(recordB)) })
	if !errors.Is(err, syscall.EFBIG) || len(v.kept()) > 0 {
		t.Fatalf("got error %v and counted %v", err, v.kept())
	}
	statustest.Want(t, &log, func(e event.CoinNotStored) bool {
		return string(e.Record) == recordB && errors.Is(e.Err, syscall.EFBIG)
	})
	wantFile(t, path, before)

	if err := v.Keep(coinOf(recordC)); err != nil {
		t.Fatal(err)
	}
	wantFile(t, path, before+recordC+recordB)
	if want := map[int]uint64{5: 1, 7: 1}; !maps.Equal(v.kept(), want) {
		t.Errorf("counted %v, want %v", v.kept(), want)
	}
}
