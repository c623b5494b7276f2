package paid

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var healthyShares = flag.Int("shares", 400_000, "how many shares each healthy pool is given")

// A fate says whether the share that is found at a time is lost.
type fate func(at time.Duration) bool

func scattered(random *rand.Rand, part float64) fate {
	return func(time.Duration) bool { return random.Float64() < part }
}

// bursty loses every share in bursts, which come at random but never run together.
func bursty(random *rand.Rand, burst time.Duration, part float64) fate {
	var end time.Duration
	return func(at time.Duration) bool {
		for end <= at {
			end += 2*burst + time.Duration(random.ExpFloat64()*float64(burst)*(1/part-2))
		}
		return at >= end-burst
	}
}

func periodic(burst, period time.Duration) fate {
	return func(at time.Duration) bool { return at%period < burst }
}

// A rig finds shares at random, at a mean interval.
type rig struct {
	Pool
	random   *rand.Rand
	interval time.Duration
	now      time.Duration
}

func newRig(seed uint64, interval time.Duration) *rig {
	return &rig{random: rand.New(rand.NewPCG(seed, uint64(interval))), interval: interval}
}

func (r *rig) share(lost fate, cause Cause) (proved bool) {
	gap := time.Duration(r.random.ExpFloat64() * float64(r.interval))
	if r.now += gap; lost(r.now) {
		return r.Lost(r.Found(gap), cause)
	}
	return r.Accepted(r.Found(gap))
}

func TestHealthyPoolIsNeverShort(t *testing.T) {
	for _, interval := range []time.Duration{time.Second / 10, time.Second / 2, 2 * time.Second, 5 * time.Second, time.Minute, 10 * time.Minute} {
		for _, burst := range []time.Duration{0, time.Second, BurstTime} {
			r, alarms := newRig(uint64(burst), interval), 0
			lost := scattered(r.random, 0.03)
			if burst > 0 {
				lost = bursty(r.random, burst, 0.03)
			}
			cause := Stale
			if burst < BurstTime { // Some pools' words for a stale share are not known as such.
				cause = Rejected
			}
			for range *healthyShares {
				if r.share(lost, cause) {
					r.Pool, alarms = Pool{}, alarms+1
				}
			}
			years := r.now.Hours() / 24 / 365
			if t.Logf("a share every %v, and bursts of %v: %d false alarms in %.2f years", interval, burst, alarms, years); float64(alarms) > 1+years {
				t.Error("that is more than one, and one for each year")
			}
		}
	}
}

func TestShortfallIsProvedAsSoonAsItsSharesAllow(t *testing.T) {
	const fast, rare, runs = time.Second / 4, 10 * time.Minute, 51
	for name, c := range map[string]struct {
		interval time.Duration
		cause    Cause
		part     float64 // lost at random, unless there is a fate
		fate     fate
		within   time.Duration // in nine runs of ten
	}{
		"all rejected":          {fast, Rejected, 1, nil, 7 * time.Second},
		"all stale":             {fast, Stale, 1, nil, 9 * time.Second},
		"four in five":          {fast, Unanswered, 0.8, nil, 20 * time.Second},
		"a third":               {fast, Unanswered, 0.33, nil, 45 * time.Second},
		"an eighth":             {fast, Stale, 0.125, nil, 5 * time.Minute},
		"a fifth, in long runs": {fast, Stale, 0.2, periodic(6500*time.Millisecond, 32500*time.Millisecond), 75 * time.Second},
		"a third, in bursts":    {fast, Stale, 0.33, periodic(BurstTime, 3*BurstTime), 4 * time.Minute},
		"all, and rare":         {rare, Rejected, 1, nil, 8 * rare},
		"a third, and rare":     {rare, Stale, 0.33, nil, 50 * rare},
	} {
		var times []time.Duration
		var stillKnown int
		for seed := range uint64(runs) {
			r, lost := newRig(seed, c.interval), c.fate
			if lost == nil {
				lost = scattered(r.random, c.part)
			}
			for !r.share(lost, c.cause) && r.now < 10*c.within { //nolint:revive // The condition does the work.
			}
			times = append(times, r.now.Round(time.Second/10))
			for range 2000 {
				r.share(lost, c.cause)
			}
			if losses := r.Losses(); r.Short() && losses.Worst() == c.cause && math.Abs(losses[c.cause]-c.part) < 0.2 {
				stillKnown++
			}
		}
		if stillKnown < runs-1 {
			t.Errorf("%s: the shortfall and its size are later known in only %d runs", name, stillKnown)
		}
		slices.Sort(times)
		if t.Logf("%s: %v at the median, %v in nine runs of ten", name, times[runs/2], times[runs*9/10]); times[runs*9/10] > c.within {
			t.Errorf("%s: that is more than %v", name, c.within)
		}
	}
}

func TestOneSpellOfRefusalsEndsWithAnAcceptedShareButIsRemembered(t *testing.T) {
	r := newRig(1, time.Second/4)
	for range 1000 {
		r.share(scattered(r.random, 1), Rejected)
	}
	if !r.Short() || !r.PaysNothing() {
		t.Fatal("the pool is not known to pay nothing")
	}
	if r.Accepted(r.Found(time.Second / 10)); r.Short() {
		t.Error("the pool is still short")
	}
	if !r.Lost(r.Found(time.Second), Rejected) {
		t.Error("one more loss does not prove it again")
	}
	for range 200 {
		r.share(scattered(r.random, 0), Rejected)
	}
	if r.Short() || r.Lost(r.Found(time.Second), Rejected) {
		t.Error("the pool is not forgiven after 200 accepted shares")
	}
}

func TestSmallLossesOfTimeAndOfSharesAddUp(t *testing.T) {
	r := newRig(1, time.Second)
	for n := range 20_000 {
		r.AddTime(time.Second, n%20 == 0)
		if find := r.Found(time.Second); n%20 == 10 {
			r.Lost(find, Stale)
		} else {
			r.Accepted(find)
		}
	}
	if losses := r.Losses(); !r.Short() || math.Abs(losses.Paid()-0.95*0.95) > 0.01 {
		t.Errorf("Short is %t, and the losses are %.3f", r.Short(), losses)
	}
}

func TestDowntimeIsProvedWithoutAShare(t *testing.T) {
	var p Pool
	for second := 0; !p.AddTime(time.Second, second%10 < 3); second++ {
		if second > 150 {
			t.Fatal("30% of downtime is not proved")
		}
	}
	if losses := p.Losses(); losses.Worst() != NoJob || math.Abs(losses.Paid()-0.7) > 0.05 {
		t.Errorf("the losses are %.2f", losses)
	}
}

func TestOneRareShareThatWentStaleInTheQueueIsNoBacklog(t *testing.T) {
	var p Pool
	if p.StaleInQueue(p.Found(time.Hour)) || p.backlog.test.Short() {
		t.Error("one share proved a backlog")
	}
}
