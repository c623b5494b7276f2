package failover

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var days = flag.Int("days", 0, "simulate this many whole days for each property, in place of a few short runs")

const simDay = 24 * time.Hour

// eachDraw runs a property on rigs whose share intervals are spread evenly, on a
// logarithmic scale, from 0.1 s to a longest interval.
func eachDraw(t *testing.T, longest time.Duration, property func(seed uint64, d drawer, shareInterval, length time.Duration)) {
	const quickRuns, quickShares, shortest = 4, 4000, 100 * time.Millisecond
	runs := max(*days, quickRuns)
	for seed := range uint64(runs) {
		shareInterval := time.Duration(float64(shortest) * math.Pow(float64(longest/shortest), float64(seed)/float64(runs-1)))
		length := simDay
		if *days == 0 {
			length = min(max(quickShares*shareInterval, 30*time.Minute), simDay/3).Truncate(time.Minute)
		}
		if property(seed, drawer{rand.New(rand.NewPCG(seed, uint64(longest)))}, shareInterval, length); t.Failed() {
			t.Logf("that was run %d, with a share every %v", seed, shareInterval)
		}
	}
}

type drawer struct{ *rand.Rand }

// between draws evenly on a logarithmic scale.
func (d drawer) between(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d drawer) duration(low, high time.Duration) time.Duration {
	return time.Duration(d.between(float64(low), float64(high)))
}

// healthy draws a pool with up to 3% of stale shares, scattered or in bursts of up to 4 s.
func (d drawer) healthy() mood {
	part := min(d.Float64()*0.04, 0.03)
	if d.IntN(2) == 0 {
		return mood{Stale: part}
	}
	return mood{BurstPart: part, Burst: min(d.duration(time.Second/2, 8*time.Second), 4*time.Second)}
}

// sick draws a pool with one fault or several, from the slight to the total.
func (d drawer) sick() (m mood) {
	chance := func() float64 { return min(d.between(0.02, 2), 1) }
	faults := []func(){
		func() { m.Unreachable = true },
		func() { m.Silent = true },
		func() {
			m.HangUpEvery, m.LoginTime = d.duration(2*time.Second, 10*time.Minute), d.duration(time.Second/10, 9*time.Second)
		},
		func() { m.HangUp = chance() },
		func() { m.Ignored = chance() },
		func() { m.Late = chance() },
		func() { m.Stale = chance() },
		func() { m.Burst, m.BurstPart = d.duration(time.Second, time.Minute), d.between(0.03, 0.5) },
		func() {
			m.Rejected, m.Reason = chance(), []string{"", "Low difficulty share", "Unauthorized worker"}[d.IntN(3)]
		},
	}
	for range 1 + d.IntN(2)*d.IntN(3) {
		faults[d.IntN(len(faults))]()
	}
	return m
}

// moody draws a pool that keeps one fault, or goes between health and faults while
// its difficulty swings up to a highest value.
func (d drawer) moody(highest float64) (moods []mood) {
	if d.IntN(3) == 0 {
		return []mood{d.sick()}
	}
	for i := range 2 + d.IntN(5) {
		m := d.sick()
		if i%2 == 0 {
			m = d.healthy()
		}
		m.Lasts, m.Difficulty = d.duration(20*time.Second, 4*time.Hour), min(d.between(0.5, 16), highest)
		moods = append(moods, m)
	}
	return moods
}

// wantEveryBadHourShown checks each hour that begins on a minute.
func wantEveryBadHourShown(t *testing.T, r *simRig) (badHours int) {
	t.Helper()
	for start := 0; start+60 <= len(r.minutes); start++ {
		if part, sum := paidIn(r.minutes[start : start+60]); part < 0.8 && sum.shares >= 100 {
			if badHours++; !sum.problem {
				t.Errorf("from minute %d, %.0f%% of %d shares was paid for an hour, and no problem was shown", start, 100*part, sum.shares)
				break
			}
		}
	}
	return badHours
}

func TestWhateverTheFirstPoolDoesTheRigIsPaidAsAtTheBackup(t *testing.T) {
	var ratios []float64
	eachDraw(t, time.Minute, func(seed uint64, d drawer, shareInterval, length time.Duration) {
		first, backup := d.moody(float64(time.Minute)/float64(shareInterval)), d.healthy()
		r := simulate(t, seed, shareInterval, length, first, []mood{backup})
		part, _ := paidIn(r.minutes)
		ratio := part / (1 - backup.Stale - backup.BurstPart)
		if ratios = append(ratios, ratio); ratio < 0.9 {
			t.Errorf("%.1f%% of the backup's pay, with a first pool of %+v", 100*ratio, first)
		}
		wantEveryBadHourShown(t, r)
	})
	slices.Sort(ratios)
	t.Logf("of the backup's pay: at worst %.1f%%, at the median %.1f%%; all: %.3f", 100*ratios[0], 100*ratios[len(ratios)/2], ratios)
}

func TestAnHourThatIsBadlyPaidHasAProblem(t *testing.T) {
	var badHours int
	eachDraw(t, 10*time.Minute, func(seed uint64, d drawer, shareInterval, length time.Duration) {
		pool := d.moody(math.Inf(1))
		if badHours += wantEveryBadHourShown(t, simulate(t, seed, shareInterval, max(length, time.Hour), pool)); t.Failed() {
			t.Logf("the pool was %+v", pool)
		}
	})
	if t.Logf("%d windows of an hour were badly paid", badHours); badHours == 0 {
		t.Error("no hour was badly paid, so nothing was checked")
	}
}

func TestHealthyPoolIsNeitherLeftNorBlamed(t *testing.T) {
	eachDraw(t, 10*time.Minute, func(seed uint64, d drawer, shareInterval, length time.Duration) {
		pool := d.healthy()
		if r := simulate(t, seed, shareInterval, length, []mood{pool}, []mood{{}}); len(r.moves)+len(r.problems) > 0 {
			t.Errorf("%d moves and %d problems, at a pool of %+v", len(r.moves), len(r.problems), pool)
		}
	})
}

func TestBackupPaysSoonAfterThePoolRefusesEverything(t *testing.T) {
	const healthyFor, runs = 90 * time.Second, 15
	for name, refusing := range map[string]mood{"rejects": {Rejected: 1}, "calls stale": {Stale: 1}, "ignores": {Ignored: 1}} {
		var times []time.Duration
		for seed := range uint64(runs) {
			r := simulate(t, seed, time.Second/4, 2*time.Minute, []mood{{Lasts: healthyFor}, refusing}, []mood{{}})
			times = append(times, (r.paidAt[2] - healthyFor).Round(time.Second/10))
		}
		slices.Sort(times)
		result := fmt.Sprintf("when the pool %s every share: %v at the median, and %v at worst", name, times[runs/2], times[runs-1])
		if t.Log(result); times[0] < 0 || times[runs-1] > 13*time.Second {
			t.Error(result)
		}
	}
}
