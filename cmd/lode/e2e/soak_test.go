//go:build interop && linux

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels/keccak"
)

var (
	soakLength = flag.Duration("soak", 0, "run the soak, for this long")
	soakSeed   = flag.Uint64("seed", 1, "choose the order of the soak's faults")
)

const (
	mebibyte       = 1 << 20
	residentMetric = "process_resident_memory_bytes"
)

// gauges must stay flat: between the first third of the soak and the last, the
// median of each may grow by no more than its slack. No reading may be higher
// than that first median by more than its spike.
var gauges = []struct {
	name, metric       string
	unit, slack, spike float64
}{
	{"goroutines", "go_goroutines", 1, 6, 24}, // The slack allows a connection to the other pool.
	{"descriptors", "process_open_fds", 1, 2, 8},
	{"heap goal, MiB", "go_memstats_next_gc_bytes", mebibyte, 4, 32},
	{"resident, MiB", residentMetric, mebibyte, 16, 32},
}

// A soakRig is a miner at a local pool, with a relay between them.
type soakRig struct {
	*relay
	server *localpool.Pool
	miner  *harness.Miner
	stdout *blockablePipe

	passFile   string
	logins     int
	excusedLow uint64 // shares that the pool found too weak because of a fault
}

func startSoakRig(t *testing.T) *soakRig {
	server := harness.StartPool(t, localpool.Config{Spec: keccak.Keccak, ShareInterval: 10 * time.Millisecond, JobInterval: 200 * time.Millisecond})
	r := &soakRig{relay: startRelay(t, server.Addr()), server: server, stdout: newBlockablePipe(t), passFile: filepath.Join(t.TempDir(), "pass")}
	r.changePassword()
	timeout := fmt.Sprint(soakJobTimeout.Seconds())
	prepare := func(cmd *exec.Cmd) {
		harness.InShell(fmt.Sprintf(`ulimit -n %d && exec "$@"`, soakDescriptors))(cmd)
		r.stdout.attach(cmd)
	}
	r.miner = harness.MineWith(t, prepare, slices.Concat(oneThread, []string{
		"-a", "keccak", "-o", r.primary.addr, "-o", r.backup.addr, "-u", worker, "--pass-file", r.passFile, "--api-token", token,
		"--job-timeout", timeout, "--first-job-timeout", timeout,
		"-f", "1", // With no probes of the factor, a fault must account for every weak share.
	})...)
	r.awaitMining(nil)
	return r
}

// TestSoak mines at a pool that fails in one way after another.
func TestSoak(t *testing.T) {
	if *soakLength == 0 {
		t.Skip("runs only with -soak LENGTH")
	}
	r := startSoakRig(t)
	var scrapes []harness.Metrics
	recoveries := make(map[string][]time.Duration)
	random := rand.New(rand.NewPCG(*soakSeed, 0))
	var due []fault
	for end := time.Now().Add(*soakLength - *soakLength/epochsPart); time.Now().Before(end); {
		if len(due) == 0 {
			due = shuffledFaults(random) // Faults come in rounds, so chance leaves none out.
		}
		recoveries[due[0].name] = append(recoveries[due[0].name], r.timeRecovery(due[0], random))
		due = due[1:]
		time.Sleep(time.Second)
		scrapes = append(scrapes, r.miner.Metrics())
	}
	r.startAfresh()

	report := tabwriter.NewWriter(t.Output(), 0, 0, 2, ' ', 0)
	defer report.Flush()
	fmt.Fprintf(report, "%v with seed %d: %d faults, of %d of the %d kinds\n", *soakLength, *soakSeed, len(scrapes), len(recoveries), len(faults))
	reportRecoveries(report, recoveries)
	checkGauges(t, report, scrapes)
	r.checkShares(report)
}

// A short soak meets only some of the faults, and no other test tries the harmless
// faults on the real process.
func TestHarmlessFaultsKeepTheConnection(t *testing.T) {
	r := startSoakRig(t)
	for _, f := range faults {
		if f.harmless {
			r.timeRecovery(f, nil)
		}
	}
}

func shuffledFaults(random *rand.Rand) []fault {
	shuffled := slices.Clone(faults)
	random.Shuffle(len(shuffled), reflect.Swapper(shuffled))
	return shuffled
}

// timeRecovery injects a fault, and returns how long the miner takes to get over it.
func (r *soakRig) timeRecovery(f fault, random *rand.Rand) time.Duration {
	r.t.Helper()
	defer func() {
		if r.t.Failed() {
			r.t.Logf("the latest fault was %q", f.name)
		}
	}()
	if f.lasting || f.harmless {
		r.startAfresh()
	}
	r.awaitMining(nil)
	c, _ := r.latest()
	f.inject(r, c, random)
	var through *relayPort
	if f.onPrimary {
		through = r.primary
	}
	took := r.awaitMining(through)
	if f.lasting || f.harmless {
		r.awaitEarning()
	}
	if after, _ := r.latest(); f.harmless && after != c {
		r.t.Errorf("%s: the miner left its connection, at %s", f.name, time.Now().Format(time.TimeOnly))
	}
	return took
}

func hasState(metrics harness.Metrics, state status.HealthState) bool {
	return metrics.Sum("lode_health_state", fmt.Sprintf("state=%q", state)) == 1
}

func isEarning(metrics harness.Metrics) bool {
	return hasState(metrics, status.RigEarning) && metrics.Sum("lode_problems") == 0
}

// startAfresh gives the pools a new login, and so a clean record. Their many faults
// would otherwise be rightly held against them for minutes.
func (r *soakRig) startAfresh() {
	r.t.Helper()
	before, _ := r.latest()
	r.changePassword()
	control(r.t, r.miner, "reload")
	harness.Eventually(r.t, "a share under the new login", func() bool {
		c, _ := r.latest()
		return c != before && c.port == r.primary
	})
	r.awaitEarning()
}

func (r *soakRig) changePassword() {
	r.logins++
	if err := os.WriteFile(r.passFile, fmt.Append(nil, "login", r.logins), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *soakRig) awaitEarning() {
	r.t.Helper()
	r.miner.Until("earning, with no problem", func() bool { return isEarning(r.miner.Metrics()) })
}

func (r *soakRig) awaitProblem(state status.HealthState, code status.Code) {
	r.t.Helper()
	r.miner.Until(fmt.Sprint(state, " with ", code), func() bool {
		metrics := r.miner.Metrics()
		return hasState(metrics, state) && metrics.Sum("lode_problems", fmt.Sprintf("code=%q", code)) > 0
	})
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
		// The race detector keeps its shadow of every page that the heap has ever used.
		if gauge.metric == residentMetric && harness.DetectsRaces(t) {
			continue
		}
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

func (r *soakRig) checkShares(report *tabwriter.Writer) {
	t, m := r.t, r.miner
	metrics := settle(t, m)
	m.Stop()
	total := r.server.Stats().Total
	accepted, lost := metrics.Shares("accepted"), metrics.Shares("lost")
	fmt.Fprintf(report, "\nminer: %d accepted, %d stale, %d lost, %d rejected, %d invalid\n",
		accepted, metrics.Shares("stale"), lost, metrics.Shares("rejected"), metrics.Shares("invalid"))
	fmt.Fprintf(report, "pool: %d accepted, %d stale, %d duplicate, %d low, %d invalid, over %d logins\n",
		total.Accepted, total.Stale, total.Duplicate, total.LowDifficulty, total.Invalid, total.Logins)

	excused := r.excusedLow
	r.locked(func() { excused += r.rejected })
	if uint64(metrics.Shares("rejected")) > excused || metrics.Shares("invalid") > 0 {
		t.Errorf("the faults account for only %d rejected shares, and for no invalid one", excused)
	}
	if total.LowDifficulty != r.excusedLow || total.Duplicate+total.Invalid > 0 {
		t.Errorf("the pool was sent bad shares, of which the faults account for %d low ones", r.excusedLow)
	}
	if unheard := int(total.Accepted) - accepted; unheard < 0 || unheard > lost {
		t.Errorf("the pool accepted %d more shares than the miner heard of, but only %d were lost", unheard, lost)
	}
	if strings.ContainsFunc(m.Output(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
		t.Error("a control character reached the log")
	}
}
