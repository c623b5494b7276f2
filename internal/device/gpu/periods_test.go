package gpu

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// periodFiles stand for a kernel's source with a period's program in it.
type periodFiles struct {
	fs.FS
	period uint64
}

func periodOf(message []byte) uint64 { return binary.LittleEndian.Uint64(message[32:]) }

// solves is the made-up hash: of the nonces under 32, those whose bit is set in the period.
func solves(period, nonce uint64) bool { return period>>nonce&1 == 1 }

// periodFound returns the period whose program finds these nonces.
func periodFound(nonces []uint64) (period uint64) {
	for _, nonce := range nonces {
		period |= 1 << nonce
	}
	return period
}

func periodicSpec() *kernels.Spec {
	kernel, toy := madeUpKernel("periodic"), epoch(0)
	toy.Items = 16
	kernel.Periodic = &kernels.Periodic{
		Period: periodOf,
		Files:  func(period uint64) fs.FS { return periodFiles{period: period} },
	}
	return &kernels.Spec{
		Rules: work.Rules{PeriodLength: 1, Family: work.Headers, HeaderSize: 32, JoinHeight: binary.LittleEndian.AppendUint64},
		Define: func(message []byte, _ *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
			if solves(periodOf(message), nonce) {
				return work.Hash{}, nil
			}
			return work.Hash{0xff}, nil
		},
		Known:    func() kernels.KnownAnswer { return kernels.KnownAnswer{Dataset: toy} },
		Datasets: madeUp.Datasets,
		GPU:      []kernels.GPUKernel{kernel},
	}
}

// A compiler is a fake card that takes time to compile a period.
type compiler struct {
	fakeDriver
	takes          time.Duration
	wrong, refused uint64 // periods, if not 0
	refusesOnce    bool
	precompile     int
	onCompile      func() // of a period after 0; may be nil

	counting       sync.Mutex
	compiled, live int
}

func (c *compiler) Load(kernel kernels.GPUKernel) (Program, error) {
	files, periodic := kernel.Files.(periodFiles)
	switch {
	case !periodic:
		return c.fakeDriver.Load(kernel)
	case files.period == 0:
	case files.period == c.refused:
		if c.refusesOnce {
			c.refused = 0
		}
		time.Sleep(c.takes)
		return nil, backends.ErrUnfit
	case files.period == c.wrong:
		files.period++
	case c.onCompile != nil:
		c.onCompile()
	default:
		time.Sleep(c.takes)
	}
	c.counting.Lock()
	defer c.counting.Unlock()
	c.compiled, c.live = c.compiled+1, c.live+1
	return &compiledProgram{compiler: c, period: files.period, code: make([]byte, 100<<10)}, nil
}

func (c *compiler) counts() (compiled, live int) {
	c.counting.Lock()
	defer c.counting.Unlock()
	return c.compiled, c.live
}

type compiledProgram struct {
	*compiler
	period uint64
	code   []byte // nil once it is unloaded
}

func (p *compiledProgram) Run(_ int, launch Launch) error {
	if p.code == nil {
		return errors.New("ran a program that was unloaded")
	}
	output := p.buffers[launch.Output]
	output[claimedWord] = launch.Job[4]
	for nonce := range uint32(proofNonces) {
		if solves(p.period, uint64(nonce)) {
			output[firstSlot+output[foundWord]] = nonce
			output[foundWord]++
		}
	}
	return nil
}

func (p *compiledProgram) Close() error {
	p.counting.Lock()
	defer p.counting.Unlock()
	p.live, p.code = p.live-1, nil
	return nil
}

func (c *compiler) open(t *testing.T) *lane {
	t.Helper()
	c.total, c.buffers = roomy, make(map[Buffer][]uint32)
	card := &Card{Traits: Traits{Units: 1, MaxThreads: 64}, Connect: func() (Driver, error) { return c, nil }}
	engine, err := card.Open(periodicSpec(), backends.Options{Periods: c.precompile})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(); err != nil || c.used() != 0 || c.live+c.loaded != 0 {
			t.Errorf("Close returned %v, and left %d bytes and %d programs", err, c.used(), c.live+c.loaded)
		}
	})
	return engine.Lanes()[0].(*lane)
}

func searchPeriod(ctx context.Context, lane backends.Lane, period uint64) (found []uint64, searched uint64, _ error) {
	message := binary.LittleEndian.AppendUint64(make([]byte, 32), period)
	return lane.Search(ctx, kernels.Puzzle{Message: message, Limit: math.MaxUint32 / 2}, work.Range{Count: proofNonces}, nil)
}

// minePeriod searches a period, lets a minute pass, and returns how long the search took.
func minePeriod(t *testing.T, lane backends.Lane, period uint64) time.Duration {
	t.Helper()
	began := time.Now()
	found, _, err := searchPeriod(t.Context(), lane, period)
	took := time.Since(began)
	if ran := periodFound(found); err != nil || ran != period {
		t.Fatalf("for period %d it ran %d, with error %v", period, ran, err)
	}
	time.Sleep(time.Minute)
	return took
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAThousandPeriodsCostNoTimeAndNoMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &compiler{takes: time.Second}
		lane := c.open(t)
		minePeriod(t, lane, 1)
		card, host := c.used(), heapBytes()
		for period := uint64(2); period <= 1001; period++ {
			took := minePeriod(t, lane, period)
			if _, live := c.counts(); took > 0 || live > keptPeriods+1 {
				t.Fatalf("period %d waited %v, and left %d programs loaded", period, took, live)
			}
		}
		if grown := heapBytes() - host; c.used() != card || grown > 1<<20 {
			t.Errorf("the card's memory went from %d to %d bytes, and the host's grew by %d", card, c.used(), grown)
		}
	})
}

func TestTheProgramFollowsTheHeight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := (&compiler{takes: time.Second}).open(t)
		var waits []time.Duration
		for _, period := range []uint64{900, 50, 900, 50, 901, 51, 0, 49} {
			waits = append(waits, minePeriod(t, lane, period)/time.Second)
		}
		if want := []time.Duration{1, 1, 0, 0, 0, 0, 0, 1}; !slices.Equal(waits, want) {
			t.Errorf("it waited %d seconds, want %d", waits, want)
		}
	})
}

// One lane may still be on the last job when the other has the new one. Only the
// period last asked for is compiled, so a search may end empty until they agree.
func TestLanesAtDifferentHeightsEachRunTheirOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var searching sync.WaitGroup
		lanes := (&compiler{takes: time.Second}).open(t).Lanes()
		for i, l := range lanes {
			searching.Go(func() {
				for step := range uint64(200) {
					period := 1 + step*uint64(3+4*i)%23
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(1+step%5)*time.Second)
					found, searched, err := searchPeriod(ctx, l, period)
					cancel()
					if err != nil || searched > 0 && periodFound(found) != period {
						t.Errorf("for period %d it ran %d, with error %v", period, periodFound(found), err)
					}
				}
			})
		}
		searching.Wait()
		for _, l := range lanes {
			searching.Go(func() {
				if found, _, err := searchPeriod(t.Context(), l, 99); periodFound(found) != 99 {
					t.Errorf("at the end it ran %d, with error %v", periodFound(found), err)
				}
			})
		}
		searching.Wait()
	})
}

func TestABadProgramIsNeverSearched(t *testing.T) {
	for says, c := range map[string]*compiler{"not the host's": {wrong: 8}, "unfit": {refused: 8}} {
		synctest.Test(t, func(t *testing.T) {
			lane := c.open(t)
			minePeriod(t, lane, 7)
			minePeriod(t, lane, 7)
			found, searched, err := searchPeriod(t.Context(), lane, 8)
			if len(found) > 0 || searched > 0 || err == nil || errors.Is(err, backends.ErrUnfit) ||
				!strings.Contains(err.Error(), "period 8") || !strings.Contains(err.Error(), says) {
				t.Errorf("found %d in %d nonces, with error %v", found, searched, err)
			}
		})
	}
}

// Period 8 fails its first compile, which ran ahead of time or outlasted its job.
func TestAPeriodThatFailedUnseenIsCompiledAgain(t *testing.T) {
	type stay struct {
		period uint64
		lasts  time.Duration
	}
	for name, before := range map[string][]stay{
		"ahead":                        {{7, time.Minute}},
		"ahead, as it began":           {{7, 1500 * time.Millisecond}},
		"ahead, with the next loaded":  {{9, time.Minute}, {7, 1500 * time.Millisecond}, {8, time.Second / 4}, {0, time.Minute}},
		"while the pool was elsewhere": {{8, time.Second / 2}, {900, time.Minute}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lane := (&compiler{takes: time.Second, refused: 8, refusesOnce: true}).open(t)
				for _, stay := range before {
					job, cancel := context.WithTimeout(t.Context(), stay.lasts)
					if _, _, err := searchPeriod(job, lane, stay.period); err != nil {
						t.Error(err)
					}
					<-job.Done()
					cancel()
				}
				minePeriod(t, lane, 8)
			})
		})
	}
}

func TestASearchDoesNotWaitLongForTheCompiler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := (&compiler{takes: time.Hour}).open(t)
		began := time.Now()
		newJob, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, searched, err := searchPeriod(newJob, lane, 5); searched > 0 || err != nil || time.Since(began) != time.Second {
			t.Errorf("searched %d in %v, with error %v", searched, time.Since(began), err)
		}
		var err error
		for last := time.Now(); err == nil; last = time.Now() {
			if _, _, err = searchPeriod(t.Context(), lane, 5); time.Since(last) > compileWait {
				t.Fatalf("it gave no sign of life for %v", time.Since(last))
			}
		}
		if took := time.Since(began); took < compileTimeout || took > compileTimeout+compileWait {
			t.Errorf("after %v: %v", took, err)
		}
	})
}

func TestAHungCompilerIsNoticedWhileHeightsChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := (&compiler{takes: time.Hour}).open(t)
		began := time.Now()
		for period := uint64(5); time.Since(began) <= compileTimeout+compileWait; period++ {
			if _, _, err := searchPeriod(t.Context(), lane, period); err != nil {
				return
			}
		}
		t.Errorf("no error after %v", time.Since(began))
	})
}

func TestTimingAndBenchmarksCompileNothingMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &compiler{takes: time.Second, precompile: 8}
		lane := c.open(t)
		minePeriod(t, lane, 0)
		if compiled, _ := c.counts(); compiled != 1 {
			t.Errorf("period 0 took %d programs", compiled)
		}
		if took := minePeriod(t, lane, 100); took != 8*time.Second {
			t.Errorf("the first search waited %v", took)
		}
		for period := range uint64(7) {
			minePeriod(t, lane, 100+period)
		}
		if compiled, live := c.counts(); compiled != 9 || live != 9 {
			t.Errorf("%d programs were compiled, and %d are loaded", compiled, live)
		}
	})
}
