//go:build interop

package e2e

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/internal/testenv/harness"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/deti"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/kernels/shavite"
)

// usePoCL gives lode PoCL as its only OpenCL platform, with nothing compiled yet.
func usePoCL(t *testing.T) {
	const icd = "/etc/OpenCL/vendors/pocl.icd"
	if _, err := os.Stat(icd); err != nil {
		testenv.Missing(t, "PoCL")
	}
	t.Setenv("OCL_ICD_VENDORS", icd)
	t.Setenv("POCL_CACHE_DIR", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

// Ethash is left out: its smallest real dataset would take PoCL minutes to build.
func TestPoCLMinesFromAColdStart(t *testing.T) {
	for _, spec := range []*kernels.Spec{keccak.Keccak, sha256d.SHA256d, shavite.SHAvite3, deti.DETI} {
		t.Run(spec.Name, func(t *testing.T) {
			usePoCL(t)
			p := harness.StartPool(t, localpool.Config{Spec: spec, Difficulty: difficultyFor(spec, 1<<14)})
			// Unless a kernel is named, a first start compiles every kernel to find the fastest.
			portable := slices.IndexFunc(spec.GPU, func(kernel kernels.GPUKernel) bool { return kernel.Capability == 0 })
			started := time.Now()
			m := harness.Mine(t, "-a", spec.Name, "-o", p.Addr(), "-u", worker, "--backend", "opencl", "--kernel", spec.GPU[portable].Name)
			m.AwaitAccepted(1)
			took, metrics := time.Since(started), m.Metrics()
			t.Logf("the first share took %.1f s, and %.1f s of CPU", took.Seconds(), metrics.Sum("process_cpu_seconds_total"))
			if metrics.Sum("lode_device_info", `backend="opencl"`) == 0 {
				t.Error("no OpenCL device is mining")
			}
			wantGoodRun(t, m, p) // This ends with SIGTERM, whose handler PoCL replaces.
		})
	}
}

func TestSIGTERMWhilePoCLCompiles(t *testing.T) {
	usePoCL(t)
	harness.Mine(t, "demo", "-a", "shavite3", "--backend", "opencl").Stop()
}
