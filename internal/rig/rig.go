// Package rig owns a process's devices, and keeps them mining. A card's sensors,
// pause, heat and failures last as long as the rig. Algorithms come and go on it:
// a start, a reload and a switch are all [Rig.Assign].
//
//	Rig ─┬─ card      for good: the operator's pause, the guard against heat, the failures
//	     ├─ workload  for each assignment: a miner, and its caches
//	     └─ duty      one card on one workload, with a supervisor that restarts the device
//	         └─ worker  one opening of the device: an engine, its tables and its lanes
//
// A supervisor never calls a device itself. It watches the goroutines that do, and
// abandons any that hangs.
package rig

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/internal/rig/tables"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

// Config is what a rig needs of its process. Any field may be left out.
type Config struct {
	// Sensors reads the card at a PCI address. It may be slow.
	Sensors  func(pci string) status.Sensors
	Observer Observer
	Log      *slog.Logger

	// These go into snapshots. The problems are those of the process, and of
	// devices that were not found.
	Version  string
	Events   func() []status.Event
	Problems *status.Problems

	// In a Benchmark a device gets one chance, the next epoch is not prepared,
	// and the log has no health or shares.
	Benchmark bool
}

// An Observer is told what a rig does. The methods that take a context hold up
// what they announce, and must return soon. The others must not block.
type Observer interface {
	tables.Observer
	// AlgorithmStarts is called before devices are opened for a miner: first all of
	// them, and then any that a later plan adds.
	AlgorithmStarts(ctx context.Context, algorithm string, devices []backends.Info)
	// ProblemBegins is called again if the problem's impact grows.
	ProblemBegins(algorithm string, problem status.Problem)
	ProblemEnds(algorithm string, problem status.Problem)
}

type noObserver struct{}

func (noObserver) AlgorithmStarts(context.Context, string, []backends.Info) {}
func (noObserver) ProblemBegins(string, status.Problem)                     {}
func (noObserver) ProblemEnds(string, status.Problem)                       {}
func (noObserver) DatasetBegins(context.Context, string, backends.Info, int) func(error) {
	return func(error) {}
}

// A Rig is the [status.Rig] of a process. Calls of Assign and Close must not
// overlap; any goroutine may call the other methods.
type Rig struct {
	config  Config
	started time.Time
	life    await.Scope // ends at Close
	policy  *tables.Policy
	lineup  atomic.Pointer[lineup]
	health  healthLog

	mu        sync.Mutex
	cards     []*card // all that have ever been assigned
	pausedAll bool    // This holds for a card that is added later too.
}

// New returns a rig with no cards.
func New(config Config) *Rig {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	config.Observer = cmp.Or[Observer](config.Observer, noObserver{})
	r := &Rig{config: config, started: time.Now(), life: await.NewScope(), policy: tables.NewPolicy(config.Observer, !config.Benchmark)}
	r.health.logged.State = status.RigStarting
	r.lineup.Store(newLineup(Plan{}))
	if !config.Benchmark {
		go r.monitor()
	}
	return r
}

// Close stops the mining, and returns within two seconds whatever hangs. Snapshots
// can still be taken.
func (r *Rig) Close() {
	if r.life.Err() != nil {
		return
	}
	last := *r.lineup.Load()
	last.ended = time.Now()
	r.lineup.Store(&last)
	r.life.End()
	for _, tally := range last.tallies {
		tally.SetActive(false)
	}
	retire(last.duties, last.workloads)
}

// cardOf returns the card that a device is, of those that a lineup has not yet taken,
// and gives the card its limits. It needs the lock.
//
// A card is known by its address, so it stays the same card under another backend or
// number. The ID decides when an address is missing, as after a query that failed.
func (r *Rig) cardOf(device Device, next *lineup) *card {
	info := device.Info()
	free := slices.DeleteFunc(slices.Clone(r.cards), func(c *card) bool { return next.dutyOf(c) != nil })
	c := cmp.Or(
		find(free, func(c *card) bool { return info.PCI != "" && c.pci == info.PCI }),
		find(free, func(c *card) bool { return c.id == info.ID && (c.pci == "" || info.PCI == "") }),
	)
	for _, other := range free {
		if other.id == info.ID {
			other.id = ""
		}
	}
	isNew := c == nil
	if isNew {
		c = newCard(r.pausedAll)
	}
	c.id = info.ID
	c.configure(info.PCI, device.Heat)
	if isNew {
		r.cards = append(r.cards, c)
		go c.guard(r.life, r.config.Sensors)
	}
	return c
}

// SetPaused implements [status.Rig].
func (r *Rig) SetPaused(id string, paused bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	lineup, cards := r.lineup.Load(), r.cards
	if id != "" {
		i := slices.IndexFunc(lineup.duties, func(d *duty) bool { return strings.EqualFold(d.info.ID, id) })
		if i < 0 {
			return fmt.Errorf("there is no device %.64q; the devices are %s", id, strings.Join(lineup.ids(), ", "))
		}
		cards = []*card{lineup.duties[i].card}
	}
	r.pausedAll = paused && (id == "" || r.pausedAll)

	for _, c := range cards {
		switch changed, d := c.setPaused(paused), lineup.dutyOf(c); {
		case !changed || d == nil:
		case paused:
			logs.Send(d.log, event.DevicePaused{Device: d.info.ID})
		default:
			logs.Send(d.log, event.DeviceResumed{Device: d.info.ID})
		}
	}
	return nil
}
