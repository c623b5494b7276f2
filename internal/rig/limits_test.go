package rig

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/device/knob"
	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/rig/limits"
	"github.com/lodeminer/lode/internal/rig/state"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

var (
	everyLimit = limits.Values{PowerPercent: 70, Fan: 60, CoreClock: 1200, MemoryClock: 7000, CoreOffset: -100, MemoryOffset: 1500}
	// These are in the order of knob.Settings.
	tuned = []float64{140, 60, 1200, 7000, -100, 1500}
	stock = []float64{fake.DefaultWatts, 0, 0, 0, 0, 0}
)

func (r *farm) wantSettings(card int, want []float64) {
	r.t.Helper()
	if got := r.machine.Values(r.cards[card].PCI); !slices.Equal(got, want) {
		r.t.Errorf("card %d has the settings %v, want %v", card, got, want)
	}
}

func cool(string) status.Sensors { return status.Sensors{Celsius: new(60.0)} }

func TestLimitsHoldWhileACardWorksAndNoLonger(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *farm) {
		r.machine.Read, r.devices[0].Limits = cool, everyLimit
		r.machine.Set("0", knob.PowerLimit, 180)
		r.machine.Set("0", knob.Fan, 45)
		r.machine.Set("0", knob.CoreOffset, 50)
		found := r.machine.Values("0")
		r.cards[0].OnSearch = func(kernels.Puzzle, work.Range) { r.wantSettings(0, tuned) }
		r.start(newJob(1, 0, 100))
		pass(time.Minute)
		r.wantHealth(status.RigEarning)
		r.wantSettings(1, stock)

		r.pause("card0", true)
		r.wantSettings(0, found)
		if claimed := r.machine.Claimed(); !slices.Equal(claimed, []string{"1"}) {
			t.Errorf("during the pause %v are claimed", claimed)
		}
		r.pause("card0", false)
		r.want(status.Mining, status.Mining)

		r.cards[0].Break(fake.Close, fake.Hang)
		r.Close()
		if r.wantSettings(0, found); len(r.config.Memory.Changed()) != 0 {
			t.Error("originals are still stored")
		}
	})
}

func TestWithNoLimitsNothingIsSet(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
		r.start(newJob(1, 0, 100))
		r.pause("", true)
		r.pause("", false)
		if r.Close(); r.machine.Sets() != 0 {
			t.Errorf("%d knobs were turned", r.machine.Sets())
		}
	})
}

func TestLimitsChangeWithThePlan(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *farm) {
		r.machine.Read, r.devices[0].Limits, r.devices[1].Limits = cool, everyLimit, everyLimit
		r.start(newJob(1, 0, 100))
		r.devices[0].Limits = limits.Values{Watts: 110}
		r.assign(r.devices...)
		pass(2 * time.Second)
		r.wantSettings(0, []float64{110, 0, 0, 0, 0, 0})
		if r.wantSettings(1, tuned); r.cards[1].Count(fake.Open) != 1 {
			t.Error("the card whose limits are the same was opened again")
		}
		r.assign(r.devices[0])
		pass(2 * time.Second)
		if r.wantSettings(1, stock); !slices.Equal(r.machine.Claimed(), []string{"0"}) {
			t.Errorf("%v are claimed", r.machine.Claimed())
		}
	})
}

func TestACardWithoutItsPowerLimitDoesNotMine(t *testing.T) {
	for says, prepare := range map[string]func(*farm){
		"privilege":                    func(r *farm) { r.machine.Refuse("0", knob.PowerLimit, knob.ErrPermission) },
		"90 W is outside":              func(r *farm) { r.devices[0].Limits.PowerPercent = 45 },
		"card's range of 100 to 250 W": func(r *farm) { r.devices[0].Limits.Watts, r.devices[0].Limits.PowerPercent = 251, 0 },
	} {
		inRig(t, fake.Spec(), 2, func(t *testing.T, r *farm) {
			r.machine.Read, r.devices[0].Limits = cool, everyLimit
			prepare(r)
			r.start(newJob(1, 0, 100))
			pass(3 * time.Minute)
			r.wantHealth(status.RigDegraded, "power_limit_failed card0")
			r.wantProblem(status.PowerLimitFailed, "card0", says)
			if r.wantSettings(0, stock); r.cards[0].Count(fake.Open) != 0 || r.card(0).Restarts != 0 {
				t.Errorf("the card was opened: %+v", r.card(0))
			}
			if says == "privilege" { // The operator may set the limit by hand.
				r.machine.Set("0", knob.PowerLimit, 140)
				pass(time.Minute)
				r.wantHealth(status.RigEarning)
			}
		})
	}
}

func TestARefusedClockOrFanIsAProblemAndTheCardMinesOn(t *testing.T) {
	for i, setting := range knob.Settings[1:] {
		inRig(t, fake.Spec(), 1, func(t *testing.T, r *farm) {
			r.machine.Read, r.devices[0].Limits = cool, everyLimit
			r.machine.Refuse("0", setting, errors.New("no"))
			r.start(newJob(1, 0, 100))
			pass(time.Minute)
			r.wantHealth(status.RigDegraded, "setting_failed card0")
			r.wantProblem(status.SettingFailed, "card0", "--"+string(setting))
			want := slices.Clone(tuned)
			want[1+i] = 0
			r.wantSettings(0, want)
			r.pause("", true)
			r.wantHealth(status.RigPaused)
			if r.wantSettings(0, stock); len(r.config.Memory.Changed()) != 0 {
				t.Error("originals are still stored")
			}
		})
	}
}

func TestTheMemoryOffsetIsOffDuringEveryBuild(t *testing.T) {
	inRig(t, fake.DatasetSpec(), 1, func(t *testing.T, r *farm) {
		r.devices[0].Limits, r.cards[0].LoadTime = limits.Values{MemoryOffset: 1500}, 10*time.Second
		r.start(newJob(1, 0, 16))
		seen := map[[2]any]bool{}
		for range 600 {
			pass(time.Second / 2)
			store := r.lineup.Load().duties[0].current().store
			seen[[2]any{store.Building(), r.machine.Value("0", knob.MemoryOffset)}] = true
		}
		if len(seen) != 2 || !seen[[2]any{true, 0.0}] || !seen[[2]any{false, 1500.0}] || r.cards[0].Builds() != 2 {
			t.Errorf("in %d builds, the pairs of building and offset were %v", r.cards[0].Builds(), seen)
		}
	})
}

func TestTheMemoryOffsetStaysOnForANewBlocksTable(t *testing.T) {
	for _, tables := range []float64{1.2, 3} {
		inBlockRig(t, 10*time.Second, []float64{tables}, func(t *testing.T, r *farm) {
			r.devices[0].Limits = limits.Values{MemoryOffset: 1500}
			r.start(nil)
			for height, want := range []float64{0, 1500, 1500} {
				r.block(height, 5*time.Second)
				building := r.lineup.Load().duties[0].current().store.Building()
				if got := r.machine.Value("0", knob.MemoryOffset); got != want || !building {
					t.Errorf("at height %d the offset is %v, want %v; building = %v", height, got, want, building)
				}
				pass(time.Minute)
			}
		})
	}
}

func TestAFixedFanIsFreedForHeatAndForALostSensor(t *testing.T) {
	for _, heat := range []HeatLimits{{Automatic: true}, {}, {Stop: 80}} {
		inRig(t, fake.Spec(), 1, func(t *testing.T, r *farm) {
			var celsius atomic.Pointer[float64]
			r.machine.Read = func(string) status.Sensors { return status.Sensors{Celsius: celsius.Load()} }
			r.devices[0].Limits, r.devices[0].Heat = limits.Values{Fan: 40}, heat
			r.start(newJob(1, 0, 100))
			for _, step := range []struct {
				celsius *float64
				fan     float64
			}{{new(60.0), 40}, {new(96.0), knob.Automatic}, {new(90.0), knob.Automatic}, {new(60.0), 40}, {nil, knob.Automatic}} {
				celsius.Store(step.celsius)
				if pass(5 * time.Second); r.machine.Value("0", knob.Fan) != step.fan {
					t.Errorf("with %+v the fan is not at %v", heat, step.fan)
				}
			}
			r.wantHealth(status.RigEarning, "device_unguarded card0")
		})
	}
}

func TestTheNextStartKnowsTheOriginals(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(_ *testing.T, r *farm) {
		r.machine.Read = cool
		crashed := limits.NewTuner(&r.machine, r.config.Memory, func(error) {})
		if err := crashed.Apply("0", everyLimit); err != nil {
			t.Fatal(err)
		}
		r.devices[0].Limits = limits.Values{Watts: 120}
		r.start(newJob(1, 0, 100))
		r.wantSettings(0, []float64{120, 0, 0, 0, 0, 0})
		r.Close()
		r.wantSettings(0, stock)
	})
}

func TestASecondMinerWaitsForTheCard(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *farm) {
		release, _ := r.machine.Claim("0")
		r.devices[0].Limits.Watts = 120
		r.start(newJob(1, 0, 100))
		pass(3 * time.Minute)
		r.wantHealth(status.RigDegraded, "device_busy card0")
		if r.cards[0].Count(fake.Open) != 0 || r.machine.Sets() != 0 {
			t.Error("the card was touched")
		}
		release()
		pass(time.Minute)
		r.wantHealth(status.RigEarning)
	})
}

func TestTheDefaultLimitOnHeat(t *testing.T) {
	auto, off := HeatLimits{Automatic: true}, HeatLimits{}
	for _, test := range []struct {
		limits  HeatLimits
		sensors status.Sensors
		want    status.State
	}{
		{auto, status.Sensors{Celsius: new(94.0)}, status.Mining},
		{auto, status.Sensors{Celsius: new(95.0)}, status.TooHot},
		{auto, status.Sensors{Celsius: new(89.0), SlowdownCelsius: new(89.0)}, status.TooHot},
		{auto, status.Sensors{Celsius: new(97.0), SlowdownCelsius: new(98.0)}, status.Mining},
		{auto, status.Sensors{Celsius: new(104.0), SlowdownCelsius: new(511.0)}, status.TooHot},
		{auto, status.Sensors{Celsius: new(60.0), SlowdownCelsius: new(0.0)}, status.Mining},
		{auto, status.Sensors{}, status.Mining},
		{auto, status.Sensors{Celsius: new(70.0), JunctionCelsius: new(120.0)}, status.Mining},
		{auto, status.Sensors{Celsius: new(70.0), JunctionCelsius: new(110.0), JunctionSlowdownCelsius: new(110.0)}, status.TooHot},
		{HeatLimits{Stop: 80}, status.Sensors{Celsius: new(70.0), JunctionCelsius: new(105.0), JunctionSlowdownCelsius: new(110.0)}, status.Mining},
		{off, status.Sensors{Celsius: new(104.0), JunctionCelsius: new(120.0), JunctionSlowdownCelsius: new(110.0)}, status.Mining},
	} {
		inRig(t, fake.Spec(), 1, func(_ *testing.T, r *farm) {
			r.devices[0].Heat, r.machine.Read = test.limits, func(string) status.Sensors { return test.sensors }
			r.start(newJob(1, 0, 100))
			pass(time.Minute)
			if r.want(test.want); test.want == status.Mining {
				r.wantHealth(status.RigEarning)
			}
		})
	}
}

func TestLimitsThatAreLostAreSetAgain(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(_ *testing.T, r *farm) {
		r.machine.Read = func(pci string) status.Sensors {
			return status.Sensors{Celsius: new(60.0), WattsLimit: new(r.machine.Value(pci, knob.PowerLimit))}
		}
		reset := func() {
			for i, setting := range knob.Settings {
				r.machine.Set("0", setting, stock[i])
			}
		}
		r.devices[0].Limits = everyLimit
		r.start(newJob(1, 0, 100))
		pass(time.Minute)
		reset()
		pass(2 * time.Second)
		r.wantSettings(0, tuned)
		r.wantHealth(status.RigEarning)

		r.machine.Refuse("0", knob.PowerLimit, errors.New("lost"))
		r.machine.Set("0", knob.PowerLimit, fake.DefaultWatts)
		pass(10 * time.Second)
		r.wantSettings(0, stock)
		r.wantHealth(status.RigNotEarning, "power_limit_failed card0")
		r.machine.Refuse("0", knob.PowerLimit, nil)
		pass(time.Minute)
		r.wantSettings(0, tuned)
		r.Close()
		r.wantSettings(0, stock)
	})
}

func TestAFanThatStaysFixedIsTriedAgain(t *testing.T) {
	for _, free := range []func(*farm, *atomic.Int64){
		func(_ *farm, celsius *atomic.Int64) { celsius.Store(104) },
		func(r *farm, _ *atomic.Int64) { r.pause("", true) },
	} {
		inRig(t, fake.Spec(), 1, func(_ *testing.T, r *farm) {
			var celsius atomic.Int64
			r.machine.Read = func(string) status.Sensors { return status.Sensors{Celsius: new(float64(celsius.Load()))} }
			r.devices[0].Limits.Fan = 35
			r.start(newJob(1, 0, 100))
			r.machine.Refuse("0", knob.Fan, errors.New("not now"))
			free(r, &celsius)
			pass(time.Minute)
			r.wantProblem(status.SettingFailed, "card0", "not now")
			r.machine.Refuse("0", knob.Fan, nil)
			pass(10 * time.Second)
			if r.wantSettings(0, stock); len(r.Snapshot().Health.Problems) > 0 {
				t.Error("the problem has not ended")
			}
		})
	}
}

func TestACardThatAnotherProgramHoldsHasItsOwnSettings(t *testing.T) {
	for _, fault := range []fake.Fault{fake.Busy, fake.Unfit, fake.Driver} {
		inRig(t, fake.Spec(), 2, func(_ *testing.T, r *farm) {
			r.machine.Read, r.devices[0].Limits = cool, everyLimit
			r.cards[0].Break(fake.Open, fault)
			r.start(newJob(1, 0, 100))
			pass(time.Minute + time.Second)
			r.wantSettings(0, stock)
		})
	}
}

func TestADriverThatHangsInASetterCostsOnlyItsCard(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(_ *testing.T, r *farm) {
		answer := make(chan struct{})
		r.machine.OnSet, r.devices[0].Limits.Watts = func() { <-answer }, 120
		r.start(newJob(1, 0, 100))
		time.Sleep(25 * time.Second)
		r.wantProblem(status.PowerLimitFailed, "card0", "not answered")
		r.want(status.Failed, status.Mining)
		close(answer)
		pass(time.Minute)
		r.wantHealth(status.RigEarning)
	})
}

func TestOriginalsAndPausesReachTheDiskFirst(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *farm) {
		config := state.Config{Path: t.TempDir()}
		r.config.Memory, r.devices[0].Limits = state.Open(config), everyLimit
		defer r.config.Memory.Close()
		r.machine.Read, r.machine.OnSet = cool, func() {
			onDisk := state.Open(config)
			defer onDisk.Close()
			if originals := onDisk.Originals("0"); len(originals) != len(knob.Settings) {
				t.Errorf("a knob is turned while the disk has %v", originals)
			}
		}
		r.start(newJob(1, 0, 100))
		r.wantSettings(0, tuned)
		if err := r.SetPaused("", true); err != nil || !r.config.Memory.Saved() || r.cards[0].Count(fake.Close) != 1 {
			t.Errorf("the pause gave %v before it was stored, or the card closed", err)
		}
		r.wantSettings(0, stock)
	})
}

func TestACardStopsIfItsLostPowerLimitHangs(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(_ *testing.T, r *farm) {
		var hang atomic.Bool
		answer := make(chan struct{})
		r.machine.OnSet = func() {
			if hang.Load() {
				<-answer
			}
		}
		r.machine.Read = func(pci string) status.Sensors {
			return status.Sensors{WattsLimit: new(r.machine.Value(pci, knob.PowerLimit))}
		}
		r.devices[0].Limits.Watts = 120
		r.start(newJob(1, 0, 100))
		hang.Store(true)
		r.machine.Set("0", knob.PowerLimit, 250)
		time.Sleep(30 * time.Second)
		r.want(status.Failed)
		close(answer)
		pass(time.Minute)
		r.want(status.Mining)
	})
}

func TestARefusedPowerLimitLeavesNoOriginalAndItsRetriesWriteNothing(t *testing.T) {
	inRig(t, fake.Spec(), 1, func(t *testing.T, r *farm) {
		r.devices[0].Limits = everyLimit
		r.machine.Refuse("0", knob.PowerLimit, knob.ErrPermission)
		r.machine.OnSet = func() {
			if stored := r.config.Memory.Changed(); len(stored) > 0 != (r.machine.Sets() == 0) {
				t.Errorf("after %d tries, the originals of %v are stored", r.machine.Sets(), stored)
			}
		}
		r.start(newJob(1, 0, 100))
		if pass(5 * time.Minute); r.machine.Sets() < 5 || len(r.config.Memory.Changed()) > 0 {
			t.Errorf("there were %d tries", r.machine.Sets())
		}
	})
}
