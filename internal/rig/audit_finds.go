package rig

import (
	"time"

	"github.com/lodeminer/lode/internal/miner"
	"github.com/lodeminer/lode/internal/status/paid"
)

var (
	missedFinds = paid.Hypotheses{Healthy: 0.02, Short: [...]float64{0.2, 0.5, 0.99}}
	// A restart can end in the device being given up, so it takes a larger loss.
	mostFindsMissed = paid.Hypotheses{Healthy: 0.2, Short: [...]float64{0.6, 0.8, 0.99}}
)

// finds are those that some hashes should give on average, and those that they gave.
type finds struct{ expected, found float64 }

func (f *finds) add(more finds) { f.expected, f.found = f.expected+more.expected, f.found+more.found }

func (f finds) foundPart() float64 { return min(f.found/f.expected, 1) }

// A missedFindsError ends a searcher, and has all its finds.
type missedFindsError struct{ finds }

func (missedFindsError) Error() string {
	return "it misses most of the finds that its hashes should give"
}

// A findsAudit follows whether a device finds what it should. The monitor owns it.
type findsAudit struct {
	test    paid.Test
	suspect finds // since the device was last above suspicion

	// These start afresh with each searcher, so that each restart gets a fair trial.
	searcher    *miner.Searcher
	restartTest paid.Test
	sinceOpened finds
}

// add takes one review's finds, and reports whether the device should be restarted.
func (a *findsAudit) add(searcher *miner.Searcher, f finds) (restart bool) {
	if searcher != a.searcher {
		a.searcher, a.restartTest, a.sinceOpened = searcher, paid.Test{}, finds{}
	}
	if f.expected == 0 {
		return false
	}
	findTime := time.Duration(min(reviewEvery.Seconds()/f.expected, time.Hour.Seconds()) * float64(time.Second))
	a.test.AddFinds(missedFinds, f.expected, f.found, max(findTime, reviewEvery))
	if a.suspect.add(f); !a.test.Suspect() {
		a.suspect = finds{}
	}
	a.sinceOpened.add(f)
	return a.restartTest.AddFinds(mostFindsMissed, f.expected, f.found, max(findTime, reviewEvery))
}

// loss returns the part of the finds that the device is known to miss.
func (a *findsAudit) loss() float64 {
	if !a.test.Short() {
		return 0
	}
	return 1 - a.suspect.foundPart()
}
