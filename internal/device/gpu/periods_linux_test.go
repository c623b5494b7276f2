package gpu

import (
	"runtime"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestPeriodsAreCompiledOnOneThread(t *testing.T) {
	threads := make(map[int]bool)
	synctest.Test(t, func(t *testing.T) {
		lane := (&compiler{onCompile: func() { threads[syscall.Gettid()] = true }}).open(t)
		for period := range uint64(50) {
			minePeriod(t, lane, 1+period)
			go runtime.LockOSThread() // which ends a free thread, so that none lasts by chance
		}
	})
	if len(threads) != 1 {
		t.Errorf("%d threads compiled", len(threads))
	}
}
