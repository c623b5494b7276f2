package miner

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

// A lateSource gives one job after a delay, or an error, and accepts every share.
type lateSource struct {
	delay time.Duration
	err   error
	sink  source.Sink
}

func (s *lateSource) Run(ctx context.Context, sink source.Sink) error {
	s.sink = sink
	if await(ctx.Done(), s.delay) || s.err != nil {
		return s.err
	}
	sink.SetJob(newJob(1, 0, 10))
	<-ctx.Done()
	return nil
}

func (s *lateSource) Submit(_ context.Context, share work.Share) {
	s.sink.Judge(stratum.Verdict{Share: share, Outcome: stratum.Accepted})
}
func (*lateSource) Switched(*work.Job, time.Duration) {}
func (*lateSource) Describe(*status.Snapshot)         {}

// replace gives the devices to a miner of another algorithm, and returns how
// long the old one kept them.
func (r *rig) replace(spec *kernels.Spec, source *lateSource) (time.Duration, error) {
	config, began := r.config, time.Now()
	config.Spec, config.Source = spec, source
	err := r.runner.Replace(config)
	if err == nil { // or else the old one's lanes are still reading the field
		r.Miner = r.runner.Miner()
	}
	return time.Since(began), err
}

func TestOldMinerGoesOnUntilTheNewOneHasAJob(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *rig) {
		r.cards[0].OnSearch = nil
		r.start(newJob(1, 0, 10))
		refused := errors.New("refused")
		if _, err := r.replace(fake.DatasetSpec(), &lateSource{delay: time.Second, err: refused}); !errors.Is(err, refused) {
			t.Errorf("a source that gave up led to %v", err)
		}
		r.want(status.Mining)

		for _, delay := range []time.Duration{0, 3 * time.Second, time.Minute} {
			old := r.Miner
			before := old.shares.hashes()
			took, err := r.replace(fake.DatasetSpec(), &lateSource{delay: delay})
			if hashes := float64(old.shares.hashes() - before); err != nil || took != min(delay, maxHandover) || hashes < 99*took.Seconds() {
				t.Errorf("with a job after %v, the old miner did %v hashes in %v: %v", delay, hashes, took, err)
			}
			pass(delay + 2*time.Second)
			r.want(status.Mining)
		}
		if opened, closed := r.cards[0].Count(fake.Open), r.cards[0].Count(fake.Close); opened != 4 || closed != 3 {
			t.Errorf("the card was opened %d times and closed %d", opened, closed)
		}
	})
}

func TestTotalsAndPausesOutlastAMiner(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *rig) {
		r.cards[0].OnSearch, r.cards[1].OnSearch = nil, nil
		r.start(newJob(1, 0, 10))
		r.pause("card1", true)
		pass(58 * time.Second)
		first := r.Snapshot()
		if _, err := r.replace(fake.DatasetSpec(), new(lateSource)); err != nil {
			t.Fatal(err)
		}
		pass(10 * time.Second)
		r.want(status.Mining, status.Paused)
		second := r.Snapshot()
		was, is := first.Devices[0], second.Devices[0]
		before := second.Miners[1].Devices[is.ID].Shares[status.Accepted]
		if second.Uptime() != 70*time.Second || second.Miner().Time != 10*time.Second || is.Hashes > 1000 ||
			before < was.Shares[status.Accepted] || is.Shares[status.Accepted] == 0 ||
			second.WorkOf(is.ID).Shares[status.Accepted] != before+is.Shares[status.Accepted] {
			t.Errorf("after %v of %v, the card is %+v; it was %+v", second.Miner().Time, second.Uptime(), is, was)
		}

		if _, err := r.replace(fake.Spec(), new(lateSource)); err != nil {
			t.Fatal(err)
		}
		if third := r.Snapshot(); third.Devices[0].Hashes-was.Hashes > 10 || third.Miner().Time != time.Minute {
			t.Errorf("back at the first algorithm after %v of it, the card is %+v", third.Miner().Time, third.Devices[0])
		}
	})
}

func TestNewSettingsLeaveUnchangedCardsHashing(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 4, func(t *testing.T, r *rig) {
		all := r.config.Devices
		r.config.Devices, r.config.Heat = all[:3], map[string]HeatLimits{"card0": {Stop: 80}}
		r.config.Sensors = func(pci string) status.Sensors {
			return status.Sensors{Celsius: new(map[string]float64{"0": 90}[pci])}
		}
		r.start(newJob(1, 0, 10))
		pass(10 * time.Second)
		r.want(status.TooHot, status.Mining, status.Mining)
		before := r.Snapshot().Total()

		changed := slices.Clone(all)
		changed[1].Options.Intensity = 20
		r.Configure(Settings{Devices: slices.Delete(changed, 2, 3)})
		if after := r.Snapshot().Total(); after.Hashes < before.Hashes || after.Shares[status.Accepted] < before.Shares[status.Accepted] {
			t.Errorf("the totals fell from %+v to %+v", before, after)
		}
		pass(5 * time.Second)
		r.wantHealth(status.RigEarning)
		for i, want := range [][2]int{{1, 0}, {2, 1}, {1, 1}, {1, 0}} {
			if got := [2]int{r.cards[i].Count(fake.Open), r.cards[i].Count(fake.Close)}; got != want {
				t.Errorf("card %d was opened and closed %v times, want %v", i, got, want)
			}
		}
		if total := r.Snapshot().Total().Hashrate; total < 699 || total > 701 {
			t.Errorf("cards of 100, 200 and 400 H/s do %v", total)
		}

		r.pause("", true)
		r.Configure(Settings{Devices: all})
		pass(5 * time.Second)
		r.want(status.Paused, status.Paused, status.Paused, status.Paused)
	})
}

// A reload's reply waits while the miner is starting.
func TestDeviceThatWasReleasedIsNotStarting(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *rig) {
		r.start(newJob(1, 0, 10))
		r.pause("", true)
		r.Configure(Settings{Devices: []Device{{Device: r.cards[0], Options: backends.Options{Intensity: 20}}}})
		pass(2 * releaseAfter)
		if r.Starting() {
			t.Error("the miner is still starting")
		}
		r.pause("", false)
		r.want(status.Mining)
	})
}
