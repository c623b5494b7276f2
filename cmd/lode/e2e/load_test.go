//go:build interop

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/keccak"
)

// TestAFloodOfSharesAndJobsDoesNoHarm logs the rates, and checks only the work.
func TestAFloodOfSharesAndJobsDoesNoHarm(t *testing.T) {
	const shares, jobs = 5000, 250
	spec := keccak.Keccak
	p := harness.StartPool(t, localpool.Config{Spec: spec, Difficulty: difficultyFor(spec, 1<<11), JobInterval: time.Second / 50})
	m := mineAt(t, spec, p.Addr())
	m.AwaitAccepted(1)

	started := time.Now()
	var accepted, taken float64
	m.Until("thousands of shares over hundreds of jobs", func() bool {
		metrics := m.Metrics()
		accepted, taken = float64(metrics.Shares("accepted")), metrics.Sum("lode_pool_job_switch_seconds_count")
		return accepted >= shares && taken >= jobs
	})
	seconds := time.Since(started).Seconds()
	t.Logf("%.0f shares accepted and %.0f jobs taken up each second", accepted/seconds, taken/seconds)
	wantGoodRun(t, m, p)
	if logins := p.Stats().Total.Logins; logins != 1 {
		t.Errorf("the miner logged in %d times", logins)
	}
}

func TestFiftyMinersAgreeWithPoolAndPrometheus(t *testing.T) {
	const rigs, sharesEach = 50, 10
	spec := keccak.Keccak
	p := harness.StartPool(t, localpool.Config{Spec: spec, Difficulty: difficultyFor(spec, 1<<18), JobInterval: 2 * time.Second})
	login := func(rig int) string { return fmt.Sprint("wallet.rig", rig) }
	accepted := func(rig int) int { return int(p.Stats().Workers[login(rig)].Accepted) }

	var miners []*harness.Miner
	var targets []string
	for rig := range rigs {
		m := mineAt(t, spec, p.Addr(), "-u", login(rig))
		miners, targets = append(miners, m), append(targets, m.Addr)
		control(t, m, "pause") // or the first would starve the start of the last
	}
	prometheus := harness.StartPrometheus(t, harness.ScrapeConfig(targets...))

	var goals [rigs]int
	for rig, m := range miners {
		goals[rig] = accepted(rig) + sharesEach
		control(t, m, "resume")
	}
	for rig, m := range miners {
		m.Until("a rig's shares", func() bool { return accepted(rig) >= goals[rig] })
	}
	for _, m := range miners {
		control(t, m, "pause")
	}

	for rig, m := range miners {
		m.Until("a rig's count to equal the pool's", func() bool { return m.Metrics().Shares("accepted") == accepted(rig) })
		wantNoWaste(t, m.Metrics())
	}
	prometheus.Until("the farm's total to equal the pool's", func() bool {
		farm := prometheus.Query(`sum(lode_shares_total{result="accepted"})`)
		return len(farm) == 1 && farm[0].Value == float64(p.Stats().Total.Accepted)
	})
	wantNoBadShares(t, p)
	total := p.Stats().Total
	t.Logf("%d logins, %d shares accepted, %d stale", total.Logins, total.Accepted, total.Stale)
}
