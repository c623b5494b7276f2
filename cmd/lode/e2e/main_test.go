package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

const (
	worker = "wallet.rig1"
	token  = "a-token-for-tests-only"
)

// oneThread keeps a test off the machine's cards, and light.
var oneThread = []string{"--backend", "cpu", "-t", "1", "--cpu-dataset", "light"}

// mineAt starts one thread mining at a URL.
func mineAt(t *testing.T, spec *kernels.Spec, url string, more ...string) *harness.Miner {
	t.Helper()
	return harness.Mine(t, slices.Concat([]string{"-a", spec.Name, "-o", url, "-u", worker, "-p", "x", "--api-token", token}, oneThread, more)...)
}

// quickPool is a pool that gives any miner many shares a second, and ends no job.
func quickPool(t *testing.T, spec *kernels.Spec) *localpool.Pool {
	t.Helper()
	return harness.StartPool(t, localpool.Config{Spec: spec, ShareInterval: 50 * time.Millisecond, JobInterval: time.Hour})
}

// difficultyFor returns the difficulty at which a share takes so many hashes.
func difficultyFor(spec *kernels.Spec, hashes float64) float64 {
	return hashes * max(spec.Rules.Factor, 1) / (1 << 32)
}

// control posts "pause" or "resume" to a miner from [mineAt].
func control(t *testing.T, m *harness.Miner, action string) {
	t.Helper()
	request, _ := http.NewRequest(http.MethodPost, "http://"+m.Addr+"/api/v1/"+action, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s: %v %v", action, response, err)
	}
}

// settle pauses a miner, and returns its metrics once they stand still.
func settle(t *testing.T, m *harness.Miner) (metrics harness.Metrics) {
	t.Helper()
	control(t, m, "pause")
	var last string
	m.Until("the counts to stand still", func() bool {
		time.Sleep(200 * time.Millisecond)
		metrics = m.Metrics()
		before := last
		last = fmt.Sprint(metrics.Sum("lode_hashes_total"), metrics.Sum("lode_shares_total"))
		return last == before && metrics.Sum("lode_device_state", `state="mining"`) == 0
	})
	return metrics
}

// wantNoWaste fails the test if a miner has counted a share that was its own fault.
func wantNoWaste(t *testing.T, metrics harness.Metrics) {
	t.Helper()
	for _, result := range []string{"rejected", "invalid"} {
		if n := metrics.Shares(result); n != 0 {
			t.Errorf("%d shares were %s", n, result)
		}
	}
}

// maxProbes is how many weak shares a pool may reject while a miner finds its factor.
const maxProbes = 3

// wantNoBadShares fails the test if the pool has been sent a false or repeated share,
// apart from each worker's probes, which only the pool counts as rejects.
func wantNoBadShares(t *testing.T, p *localpool.Pool) {
	t.Helper()
	var probes uint64
	if p.Spec().Rules.LargerFactor != 0 {
		probes = maxProbes
	}
	stats := p.Stats()
	var excused uint64
	for _, worker := range stats.Workers {
		excused += min(worker.LowDifficulty, probes)
	}
	if total := stats.Total; total.Duplicate+total.Invalid != 0 || total.LowDifficulty > excused {
		t.Errorf("the pool was sent bad shares: %+v", total)
	}
}

// wantGoodRun lets a miner have some shares accepted, and stops it.
func wantGoodRun(t *testing.T, m *harness.Miner, p *localpool.Pool) {
	t.Helper()
	const shares = 3
	m.AwaitAccepted(shares)
	wantNoWaste(t, m.Metrics())
	m.Stop()
	wantNoBadShares(t, p)
	if workers := p.Stats().Workers; workers[worker].Accepted < shares {
		t.Errorf("the pool did not credit %s: %+v", worker, workers)
	}
}
