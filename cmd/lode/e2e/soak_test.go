//go:build interop

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/lodeminer/lode/internal/testenv/harness"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/kernels/keccak"
)

var (
	soakLength = flag.Duration("soak", 0, "run the soak, for this long")
	soakSeed   = flag.Uint64("seed", 1, "choose the order of the soak's faults")
)

const mebibyte = 1 << 20

// gauges must stay flat: between the first third of the soak and the last, the
// median of each may grow by no more than its slack. No reading may be higher
// than that first median by more than its spike.
var gauges = []struct {
	name, metric       string
	unit, slack, spike float64
}{
	{"goroutines", "go_goroutines", 1, 6, 24}, // a connection to the other pool
	{"descriptors", "process_open_fds", 1, 2, 8},
	{"heap goal, MiB", "go_memstats_next_gc_bytes", mebibyte, 4, 32},
	{"resident, MiB", "process_resident_memory_bytes", mebibyte, 16, 32},
}

// TestSoak mines at a pool that fails in one way after another.
func TestSoak(t *testing.T) {
	if *soakLength == 0 {
		t.Skip("runs only with -soak LENGTH")
	}
	p := harness.StartPool(t, localpool.Config{Spec: keccak.Keccak, ShareInterval: 10 * time.Millisecond, JobInterval: 200 * time.Millisecond})
	r := startRelay(t, p.Addr())
	timeout := fmt.Sprint(soakJobTimeout.Seconds())
	m := mineAt(t, keccak.Keccak, r.primary.addr, "-o", r.backup.addr, "--job-timeout", timeout, "--first-job-timeout", timeout)
	r.awaitMining(nil)

	var scrapes []harness.Metrics
	recoveries := make(map[string][]time.Duration)
	random := rand.New(rand.NewPCG(*soakSeed, 0))
	for end := time.Now().Add(*soakLength); time.Now().Before(end); {
		// Shuffled rounds leave no fault out by chance.
		for _, i := range random.Perm(len(faults)) {
			if time.Now().After(end) {
				break
			}
			recoveries[faults[i].name] = append(recoveries[faults[i].name], timeRecovery(r, faults[i], random))
			time.Sleep(time.Second)
			scrapes = append(scrapes, m.Metrics())
		}
	}

	report := tabwriter.NewWriter(t.Output(), 0, 0, 2, ' ', 0)
	defer report.Flush()
	fmt.Fprintf(report, "%v with seed %d: %d faults\n", *soakLength, *soakSeed, len(scrapes))
	reportRecoveries(report, recoveries)
	checkGauges(t, report, scrapes)
	checkShares(t, report, m, p)
}

// timeRecovery injects a fault, and returns how long the miner takes to get over it.
func timeRecovery(r *relay, f fault, random *rand.Rand) time.Duration {
	r.t.Helper()
	r.awaitMining(nil)
	c, _ := r.latest()
	f.inject(r, c, random)
	var through *relayPort
	if f.onPrimary {
		through = r.primary
	}
	took := r.awaitMining(through)
	if took > f.limit {
		r.t.Errorf("%s: mining again after %v, at %s; want under %v", f.name, took, time.Now().Format(time.TimeOnly), f.limit)
	}
	return took
}

func reportRecoveries(report *tabwriter.Writer, recoveries map[string][]time.Duration) {
	fmt.Fprintln(report, "\nfault\ttimes\tmedian to a share of a new job\tworst")
	for _, name := range slices.Sorted(maps.Keys(recoveries)) {
		times := slices.Sorted(slices.Values(recoveries[name]))
		fmt.Fprintf(report, "%s\t%d\t%.2f s\t%.2f s\n", name, len(times), times[len(times)/2].Seconds(), slices.Max(times).Seconds())
	}
}

func checkGauges(t *testing.T, report *tabwriter.Writer, scrapes []harness.Metrics) {
	fmt.Fprintln(report, "\ngauge\tfirst third\tlast third\thighest")
	for _, gauge := range gauges {
		var values []float64
		for _, scrape := range scrapes {
			values = append(values, scrape.Sum(gauge.metric)/gauge.unit)
		}
		third := (len(values) + 2) / 3
		median := func(part []float64) float64 { return slices.Sorted(slices.Values(part))[third/2] }
		first, last := median(values[:third]), median(values[len(values)-third:])
		fmt.Fprintf(report, "%s\t%.3g\t%.3g\t%.3g\n", gauge.name, first, last, slices.Max(values))
		if first == 0 || last > first+gauge.slack {
			t.Errorf("%s went from %.3g to %.3g, want it within %g", gauge.name, first, last, gauge.slack)
		}
		if highest := slices.Max(values); highest > first+gauge.spike {
			t.Errorf("%s reached %.3g from %.3g, want it within %g", gauge.name, highest, first, gauge.spike)
		}
	}
}

func checkShares(t *testing.T, report *tabwriter.Writer, m *harness.Miner, p *localpool.Pool) {
	metrics := settle(t, m)
	m.Stop()
	total := p.Stats().Total
	accepted, lost := metrics.Shares("accepted"), metrics.Shares("lost")
	fmt.Fprintf(report, "\nminer: %d accepted, %d stale, %d lost, %d rejected, %d invalid\n",
		accepted, metrics.Shares("stale"), lost, metrics.Shares("rejected"), metrics.Shares("invalid"))
	fmt.Fprintf(report, "pool: %d accepted, %d stale, %d duplicate, %d low, %d invalid, over %d logins\n",
		total.Accepted, total.Stale, total.Duplicate, total.LowDifficulty, total.Invalid, total.Logins)

	wantNoWaste(t, metrics)
	wantNoBadShares(t, p)
	if unheard := int(total.Accepted) - accepted; unheard < 0 || unheard > lost {
		t.Errorf("the pool accepted %d more shares than the miner heard of, but only %d were lost", unheard, lost)
	}
	if strings.ContainsFunc(m.Output(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
		t.Error("a control character reached the log")
	}
}
