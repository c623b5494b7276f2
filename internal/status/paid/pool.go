package paid

import "time"

// BurstTime is how long a healthy pool may lose every share, as when a new block makes
// the shares in flight stale.
const BurstTime = 4 * time.Second

// A healthy pool loses up to 3% of the work.
var poolLosses = Hypotheses{Healthy: 0.03, Short: [...]float64{0.1, 0.4, 0.99}}

// Shares that are found close together often meet one fate, so each test takes at
// most one trial from this much mining.
const (
	scatterTrial  = 250 * time.Millisecond
	burstTrial    = BurstTime
	overrunTrial  = 500 * time.Millisecond // in a burst that has outlasted BurstTime
	downtimeTrial = 2 * time.Second
)

// poolMemory is how much mining the account remembers. A rare share counts for one
// burstTrial there, so the account then spans about fifty shares.
const poolMemory = 50 * burstTrial

// A Pool decides whether a pool pays less than a healthy pool would, for any reason.
// It has three tests of the same paid part, since each kind of loss shows soonest on
// its own scale of time, and a fourth test of its backlog. The zero value has seen nothing.
type Pool struct {
	scatter  Test // goes share by share, and counts a burst as one loss
	bursts   Test // sees every loss, but slowly
	downtime Test // needs no shares
	backlog  backlog

	// The account covers the time since the pool was last above suspicion.
	account Account
	paidAny bool          // A share has been accepted in that time.
	idle    time.Duration // without a job, since the last find

	run       int           // shares lost in a row
	runTime   time.Duration // that those shares stand for
	burstTime time.Duration // how long they have come in close succession
}

// A Find is the mining that one share stands for.
type Find struct {
	Gap  time.Duration // since the rig's last find
	idle time.Duration // the part of the gap that was spent waiting for this pool
}

// Found notes a share, whose verdict will need the result.
func (p *Pool) Found(gap time.Duration) Find {
	find := Find{max(gap, time.Microsecond), min(p.idle, gap)}
	p.idle = 0
	return find
}

func (f Find) addTo(test *Test, trial time.Duration, lost float64) (proved bool) {
	return test.AddTrials(poolLosses, min(f.Gap.Seconds()/trial.Seconds(), 1), lost, max(f.Gap, trial))
}

// Accepted takes a share that was paid. Like the other additions, it reports whether a
// shortfall is proved, which it is again at each loss until the pool pays better.
func (p *Pool) Accepted(f Find) (proved bool) {
	if !p.paidAny { // Any shortfall was one spell of refusing everything, and that is over.
		p.scatter.Excuse()
		p.bursts.Excuse()
	}
	f.addTo(&p.scatter, scatterTrial, 0)
	proved = f.addTo(&p.bursts, burstTrial, f.idle.Seconds()/f.Gap.Seconds())
	p.account.AddShare(Losses{}, min(f.Gap, burstTrial), poolMemory)
	p.run, p.runTime, p.paidAny = 0, 0, true
	if !p.scatter.Suspect() && !p.bursts.Suspect() && !p.downtime.Suspect() && !p.backlog.test.Suspect() {
		p.account, p.paidAny = Account{}, false // A good past would only dilute a new loss.
	}
	return proved
}

// Lost takes a share that was not paid.
func (p *Pool) Lost(f Find, cause Cause) (proved bool) {
	// A long gap may hide the end of one burst and the start of another.
	beginsBurst := p.run == 0 || f.Gap > BurstTime/2
	if p.run, p.runTime = p.run+1, p.runTime+f.Gap; beginsBurst {
		p.burstTime = 0
	} else {
		p.burstTime += f.Gap
	}
	trial, overran := burstTrial, p.burstTime > BurstTime
	if overran {
		trial = overrunTrial
	}
	proved = f.addTo(&p.bursts, trial, 1)

	// Only stale shares come in long bursts at a healthy pool, so the rest of a burst
	// of other losses counts for something, and for everything once it has overrun.
	switch {
	case beginsBurst, p.scatter.Short(), overran && cause != Stale:
		proved = f.addTo(&p.scatter, scatterTrial, 1) || proved
	case cause != Stale:
		proved = f.addTo(&p.scatter, BurstTime/2, 1) || proved
	}
	p.account.AddShare(Whole(cause), min(f.Gap, burstTrial), poolMemory)
	return proved
}

// AddTime takes time in which the devices worked for the pool, or waited for its job.
func (p *Pool) AddTime(span time.Duration, idle bool) (proved bool) {
	var losses Losses
	if idle {
		losses, p.idle = Whole(NoJob), p.idle+span
	}
	p.account.AddTime(losses, span, poolMemory)
	return p.downtime.AddTrials(poolLosses, span.Seconds()/downtimeTrial.Seconds(), losses[NoJob], downtimeTrial)
}

// AddWaiting takes time in which shares waited for the pool to take them, or none did.
func (p *Pool) AddWaiting(span time.Duration, waited bool) (proved bool) {
	p.backlog.age += span
	return p.backlog.add(span, waited)
}

// StaleInQueue takes a share whose job ended while the share waited to be sent.
func (p *Pool) StaleInQueue(f Find) (proved bool) {
	return p.backlog.add(min(f.Gap, backlogTrial), true)
}

// Return notes that the pool is mined again, and so starts from its lowest difficulty.
func (p *Pool) Return() { p.backlog.age = 0 }

// Short reports whether the pool is known to pay too little.
func (p *Pool) Short() bool { return p.losesWork() || p.backlog.lasting }

// OnlyBacklogged reports whether the pool is short only because it takes shares too slowly.
func (p *Pool) OnlyBacklogged() bool { return p.backlog.lasting && !p.losesWork() }

func (p *Pool) losesWork() bool { return p.scatter.Short() || p.bursts.Short() || p.downtime.Short() }

// Paid returns the part of the work that the pool has lately paid.
func (p *Pool) Paid() float64 { return p.Losses().Paid() * p.backlog.account.Losses().Paid() }

// Losses returns where the work has gone since the pool came under suspicion. It leaves
// out any backlog, which may be only the result of another fault.
func (p *Pool) Losses() Losses { return p.account.Losses() }

// Mending reports whether the pool has lately paid as a healthy pool does, though it may
// still be short.
func (p *Pool) Mending() bool { return p.run == 0 && p.Paid() >= 1-poolLosses.Healthy }

// A pool that pays one share in five, or only between bursts, hardly ever has a run like this.
const (
	hopelessRun     = 40
	hopelessRunTime = 3 * BurstTime
)

// PaysNothing tells a pool that refuses everything from a pool that loses a part.
func (p *Pool) PaysNothing() bool {
	return p.run > 0 && !p.paidAny || p.run >= hopelessRun && p.runTime > hopelessRunTime
}

// suspectRun is enough to take a cheap step, such as a new login.
const suspectRun = 4

// LosesRun reports whether the pool may well pay nothing. When shares are rare, that
// holds hours before PaysNothing does.
func (p *Pool) LosesRun() bool {
	return p.PaysNothing() || p.run >= suspectRun && p.runTime > hopelessRunTime
}
