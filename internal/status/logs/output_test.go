package logs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// A recorder is an output that keeps what is written to it.
type recorder struct {
	blocked chan struct{} // if it is not nil, a write waits until it is closed
	delay   time.Duration // of each write

	mu   sync.Mutex
	text strings.Builder
	size int // if it is not 0, the recorder is full at this many bytes
}

func (r *recorder) Write(data []byte) (int, error) {
	if r.blocked != nil {
		<-r.blocked
	}
	time.Sleep(r.delay)
	r.mu.Lock()
	defer r.mu.Unlock()
	if room := r.size - r.text.Len(); r.size != 0 && room < len(data) {
		r.text.Write(data[:room])
		return room, errors.New("no space left")
	}
	return r.text.Write(data)
}

func (r *recorder) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.String()
}

func (r *recorder) makeRoom() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.size = 0
}

func TestAnOutputFailsAloneAndCatchesUp(t *testing.T) {
	for _, cause := range []string{"no space left", "it is blocked"} {
		synctest.Test(t, func(t *testing.T) {
			var good, fallback recorder
			bad := &recorder{size: 10}
			repair := bad.makeRoom
			if cause == "it is blocked" {
				bad = &recorder{blocked: make(chan struct{})}
				repair = func() { close(bad.blocked) }
			}
			var problems status.Problems
			log := New(Options{Problems: &problems, Fallback: &fallback}, Output{bad, "the bad one", "Mend it."}, Output{Writer: &good})
			defer log.Close()

			log.Info("first")
			time.Sleep(time.Minute)
			log.Info("second")
			synctest.Wait()
			if text := good.String(); strings.Count(text, cause) != 1 || !strings.Contains(text, "second") || fallback.String() != "" {
				t.Errorf("the good output has\n%sand the fallback %q", text, &fallback)
			}
			want := "The log cannot be written to the bad one: " + cause + "."
			if got := problems.List(); len(got) != 1 || got[0].Code != status.LogFailed || got[0].Text != want || got[0].Cure != "Mend it." {
				t.Errorf("the problems are %+v", got)
			}

			repair()
			time.Sleep(2 * retryPause)
			if bad.String() != good.String() || !strings.Contains(good.String(), "written again") || len(problems.List()) != 0 {
				t.Errorf("once repaired, it has\n%sthe other has\n%sand the problems are %+v", bad, &good, problems.List())
			}
		})
	}
}

func TestTheFallbackIsToldOnlyOfTheFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fallback recorder
		log := New(Options{Fallback: &fallback}, Output{Writer: &recorder{size: 1}})
		defer log.Close()
		log.Info("first")
		time.Sleep(time.Minute)
		log.Error("second")
		synctest.Wait()
		if text := fallback.String(); strings.Count(text, "\n") != 1 || !strings.Contains(text, "no space left") {
			t.Errorf("got %q", text)
		}
	})
}

func TestBlockedOutputStallsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := recorder{blocked: make(chan struct{})}
		log := New(Options{Debug: true}, Output{Writer: &out}, Output{Writer: io.Discard})
		began := time.Now()
		for range 4 * maxQueued / maxText {
			log.Debug(strings.Repeat("x", maxText))
		}
		log.Error("coin")
		log.Log(t.Context(), LevelSummary, "summary")
		log.Close()
		if took := time.Since(began); took > closeWait {
			t.Errorf("logging and closing took %v", took)
		}
		close(out.blocked)
		<-log.writers[0].done
		text := out.String()
		for _, want := range []string{"lines were dropped", "coin", "summary"} {
			if len(text) > 2*maxQueued || !strings.Contains(text, want) {
				t.Errorf("want %q; %d bytes were kept, ending in %q", want, len(text), text[len(text)-200:])
			}
		}
	})
}

func TestASlowOutputDelaysTheEndOnlySoLong(t *testing.T) {
	for lines, wantAll := range map[int]bool{50: true, 500: false} {
		synctest.Test(t, func(t *testing.T) {
			out := recorder{delay: slowCloseWait / 100}
			log := New(Options{}, Output{Writer: &out})
			for range lines {
				log.Log(t.Context(), LevelSummary, "tally")
			}
			began := time.Now()
			log.Close()
			if got, took := strings.Count(out.String(), "\n"), time.Since(began); (got == lines) != wantAll || took > slowCloseWait+closeWait {
				t.Errorf("%d of %d lines were written in %v", got, lines, took)
			}
			<-log.writers[0].done
		})
	}
}

func TestDrainWaitsLongerForASlowOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := recorder{delay: slowCloseWait / 100}
		log := New(Options{}, Output{Writer: &out})
		for range 500 {
			log.Log(t.Context(), LevelSummary, "part")
		}
		if log.Drain(); strings.Count(out.String(), "\n") != 500 {
			t.Errorf("%d lines were written", strings.Count(out.String(), "\n"))
		}
	})
}

func TestConfigureChangesLevelFormatAndFile(t *testing.T) {
	dir := t.TempDir()
	open := func(name string) Output { return Output{Writer: NewFile(filepath.Join(dir, name)), Name: name} }
	kept := open("kept")
	log := New(Options{}, kept, open("old"))
	device, dump := log.With("device", "cpu"), log.Dump()
	device.Debug("hidden")
	dump.Debug("hidden")
	device.Info("first")
	retired := log.currentWriters()[1]
	log.Configure(Options{JSON: true, Debug: true, Dump: true}, kept, open("new"))
	device.Debug("second")
	dump.Debug("third")
	log.Close()
	<-retired.done

	for name, want := range map[string]string{"kept": `first.*\n.*"msg":"second".*\n.*third`, "old": `first`, "new": `"msg":"second".*\n.*third`} {
		if text, _ := os.ReadFile(filepath.Join(dir, name)); !regexp.MustCompile(`^.*` + want + `.*\n$`).Match(text) {
			t.Errorf("%s has:\n%s", name, text)
		}
	}
}

func TestAFileThatCannotBeOpenedIsRetriedAndGetsItsFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		obstacle := filepath.Join(t.TempDir(), "logs")
		if err := os.WriteFile(obstacle, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(obstacle, "rig1", "miner.log")
		var problems status.Problems
		log := New(Options{Problems: &problems}, Output{Writer: NewFile(path), Name: path})
		defer log.Close()
		log.Info("first")
		synctest.Wait()
		if got := problems.List(); len(got) != 1 || got[0].Code != status.LogFailed {
			t.Errorf("the problems are %+v", got)
		}

		if err := os.Remove(obstacle); err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * retryPause)
		synctest.Wait()
		if text, err := os.ReadFile(path); !strings.Contains(string(text), "first") || len(problems.List()) != 0 {
			t.Errorf("the file has %q, %v, and the problems are %+v", text, err, problems.List())
		}
	})
}
