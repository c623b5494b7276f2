package octopus

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/backends/cuda"
	"github.com/lodeminer/lode/backends/opencl"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

func TestGPUJob(t *testing.T) { kerneltest.Job[gpuJob](t, Octopus) }

func TestNoKernelHasABuildersName(t *testing.T) {
	for _, builder := range Octopus.Datasets.Builders {
		if slices.ContainsFunc(Octopus.GPU, func(kernel kernels.GPUKernel) bool { return kernel.Name == builder.Name }) {
			t.Errorf("a card would take the two kernels named %s for one", builder.Name)
		}
	}
}

// gpuDevices returns the first device of each GPU backend. Without a card, that is a processor.
func gpuDevices(tb testing.TB) (devices []backends.Device) {
	for _, backend := range []backends.Backend{cuda.Backend, opencl.Backend} {
		if all, err := backend.Devices(); err == nil {
			devices = append(devices, all[0])
		}
	}
	if devices == nil {
		testenv.Missing(tb, "an OpenCL runtime, such as PoCL")
	}
	return devices
}

// awkwardHeaders returns headers whose tables a card would get wrong if it divided, or
// if it took the first choice of c.
func awkwardHeaders(t *testing.T) map[string][]byte {
	// This is the header of Conflux's vector retry-c-1.
	retried, _ := hex.DecodeString("1e8179636d60380c65acdb23364b9e93bc0a0d0000000000eba8da7baabc8f93")
	if k := keyOf(retried); k.curve().c == primitiveRoot(k[2]) {
		t.Fatal("the first choice of c stands")
	}
	return map[string][]byte{
		"the second choice of c": retried,
		"equal points": headerWhere(t, func(points []uint32) bool {
			slices.Sort(points)
			return len(slices.Compact(points)) < accesses
		}),
		"a point that is a root of unity": headerWhere(t, func(points []uint32) bool {
			return slices.ContainsFunc(points, func(x uint32) bool { return power(x, roots) == 1 })
		}),
	}
}

// headerWhere returns the first header, in a fixed order, for which some nonce's points meet a condition.
func headerWhere(t *testing.T, condition func(points []uint32) bool) []byte {
	header := slices.Clone(known().Message)
	for n := range uint64(10_000 * sharers) {
		binary.LittleEndian.PutUint64(header, n/sharers)
		if points := keyOf(header).curve().points(n); condition(points[:]) {
			return header
		}
	}
	t.Fatal("no header meets the condition")
	return nil
}

// One lane takes the headers in turn, so it must also replace its tables each time.
func TestCardsTakeAwkwardHeaders(t *testing.T) {
	headers := awkwardHeaders(t)
	for _, device := range gpuDevices(t) {
		names := device.Kernels(Octopus)
		if !device.Info().GPU {
			names = names[len(names)-1:] // A processor takes seconds to compile each.
		}
		for _, name := range names {
			t.Run(device.Info().Backend+"/"+name, func(t *testing.T) {
				lane := enginetest.Open(t, Octopus, device, backends.Options{Kernel: name}).Lanes()[0]
				for kind, header := range headers {
					t.Run(kind, func(t *testing.T) { checkLane(t, lane, header) })
				}
			})
		}
	}
}

// checkLane compares a lane's finds with the CPU's, over enough polynomials that a fault
// in one nonce's tables cannot pass by chance.
func checkLane(t *testing.T, lane backends.Lane, header []byte) {
	nonces := work.Range{Start: 1<<32 - 8*sharers, Count: 16 * sharers}
	puzzle := kernels.Puzzle{Message: header, Dataset: known().Dataset, Limit: math.MaxUint32 / 2}
	kernel := kerneltest.Supported(Octopus)[0]
	scanner := kernel.New()
	scanner.Load(puzzle, kerneltest.WholeTable(kernel, puzzle.Dataset))
	if err := selftest.Expect(t.Context(), lane, puzzle, nonces, scanner.Scan(nonces.Start, nonces.Count, nil)); err != nil {
		t.Error(err)
	}
}
