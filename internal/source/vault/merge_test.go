package vault

import (
	"encoding/binary"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/statustest"
)

func TestMergeHoldsOneBatch(t *testing.T) {
	path := fileWith(t, "")
	m := merger{into: open(t, path)}
	for i := range mergeBatch + 1 {
		var coin Coin // made up, since true ones take 2³² hashes each
		binary.BigEndian.PutUint32(coin.id[len(coin.id)-4:], uint32(i))
		m.add(coin)
	}
	if info, err := os.Stat(path); err != nil || info.Size() != int64(mergeBatch*recordSize) || len(m.batch) != 1 {
		t.Errorf("it holds %d coins, and the file is %+v, %v", len(m.batch), info, err)
	}
}

func TestMergeDoesNotReadWhatItAppends(t *testing.T) {
	into, other := fileWith(t, recordA), fileWith(t, recordB)
	v := open(t, into)
	var out strings.Builder
	a := newAudit(&out)
	a.growing, a.found = v.file, func(coin Coin) { _, _ = v.Add(coin) }
	a.read([]string{other, into})
	if err := a.finish(); err != nil {
		t.Fatal(err)
	}
	wantFile(t, into, recordA+recordB)
	wantText(t, out.String(), into+": 1 good record, 0 bad, 0 duplicates")
}

func TestMergeSaysOnceWhatItWaitsFor(t *testing.T) {
	for _, lockedAtOpen := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			into := fileWith(t, "")
			if lockedAtOpen {
				time.AfterFunc(time.Minute, holdLock(t, into))
			}
			var log statustest.Recorder
			v, err := Open(into, log.Logger())
			if err != nil {
				t.Fatal(err)
			}
			if !lockedAtOpen {
				time.AfterFunc(time.Minute, holdLock(t, into))
			}
			if err := Merge(io.Discard, v, []string{fileWith(t, allRecords)}); err != nil || len(statustest.Events[event.VaultLocked](&log)) != 1 {
				t.Errorf("got %v, after:\n%s", err, &log)
			}
			wantFile(t, into, allRecords)
		})
	}
}
