package catalog

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// forCards leaves out any algorithm that is only for processors.
var forCards = slices.DeleteFunc(slices.Clone(Algorithms), func(spec *kernels.Spec) bool { return spec.GPU == nil })

// offered returns the kernels of an algorithm that a card is offered, of which
// there must be some.
func offered(t *testing.T, traits gpu.Traits, spec *kernels.Spec) []kernels.GPUKernel {
	t.Helper()
	names := (&gpu.Card{Traits: traits}).Kernels(spec)
	if len(names) == 0 {
		t.Errorf("%s has no kernel for the card", spec.Name)
	}
	return slices.DeleteFunc(slices.Clone(spec.GPU), func(k kernels.GPUKernel) bool { return !slices.Contains(names, k.Name) })
}

// eachKernel runs a subtest for every GPU kernel, once even if algorithms share it.
func eachKernel(t *testing.T, test func(t *testing.T, kernel kernels.GPUKernel)) {
	seen := make(map[string]bool)
	for _, spec := range forCards {
		for _, kernel := range spec.GPU {
			if key := kernel.Source + " " + kernel.Name; !seen[key] {
				seen[key] = true
				t.Run(spec.Name+"/"+kernel.Name, func(t *testing.T) { test(t, kernel) })
			}
		}
	}
}

func readPTX(t *testing.T, kernel kernels.GPUKernel) string {
	t.Helper()
	ptx, err := fs.ReadFile(gpu.InPeriod(kernel, 0).Files, gpu.PTXPath(kernel))
	if err != nil {
		t.Fatal(err)
	}
	return string(ptx)
}

// largest returns the largest number that follows a prefix in a compiler's output.
// A version such as 7.4 counts as 74.
func largest(t *testing.T, text, prefix string) (most int) {
	t.Helper()
	matches := regexp.MustCompile(regexp.QuoteMeta(prefix)+`\s*([\d.]+)`).FindAllStringSubmatch(text, -1)
	if matches == nil {
		t.Fatalf("found no %q", prefix)
	}
	for _, match := range matches {
		n, _ := strconv.Atoi(strings.ReplaceAll(match[1], ".", ""))
		most = max(most, n)
	}
	return most
}

func TestEveryAlgorithmRunsOnOldNVIDIACards(t *testing.T) {
	const oldestISA = 60 // that of driver 384
	dotProduct := regexp.MustCompile(`\bdp[24]a\b`)
	for card, traits := range map[string]gpu.Traits{
		"Tesla P100": {Capability: 60, MaxThreads: 1024, SharedBytes: 48 << 10, FastDoubles: true},
		"GTX 1070":   {Capability: 61, MaxThreads: 1024, SharedBytes: 48 << 10},
		"RTX 2060":   {Capability: 75, MaxThreads: 1024, SharedBytes: 64 << 10},
	} {
		t.Run(card, func(t *testing.T) {
			for _, spec := range forCards {
				for _, kernel := range offered(t, traits, spec) {
					ptx := readPTX(t, kernel)
					if target, isa := largest(t, ptx, ".target sm_"), largest(t, ptx, ".version"); target > traits.Capability || isa > oldestISA {
						t.Errorf("%s's %s is for sm_%d, in ISA %d", spec.Name, kernel.Name, target, isa)
					}
					if traits.Capability < 61 && dotProduct.MatchString(ptx) {
						t.Errorf("%s's %s has dot products", spec.Name, kernel.Name)
					}
				}
			}
		})
	}
}

// A card is offered kernels by their declared sizes, so those must be true.
func TestDeclaredSizesHoldInThePTX(t *testing.T) {
	staticShared := regexp.MustCompile(`(?m)^\s*(\.visible )?\.shared .*`)
	eachKernel(t, func(t *testing.T, kernel kernels.GPUKernel) {
		ptx := readPTX(t, kernel)
		if needed := largest(t, ptx, "// shared bytes:"); needed > kernel.SharedBytes {
			t.Errorf("it declares %d bytes of shared memory, and needs %d", kernel.SharedBytes, needed)
		}
		if extra := staticShared.FindString(ptx); extra != "" {
			t.Errorf("it has shared memory that is not counted: %s", extra)
		}
		if threads := largest(t, ptx, ".maxntid"); threads != kernel.Threads {
			t.Errorf("it declares %d threads, and is compiled for %d", kernel.Threads, threads)
		}
	})
}

// A few bytes more would leave a card with just that much memory a slower kernel.
func TestKernelsNamedForASizeTakeJustThat(t *testing.T) {
	for _, spec := range forCards {
		for _, kernel := range spec.GPU {
			var kib int
			if _, err := fmt.Sscanf(kernel.Name, "%dk", &kib); err == nil && kernel.SharedBytes != kib<<10 {
				t.Errorf("%s's %s takes %d bytes", spec.Name, kernel.Name, kernel.SharedBytes)
			}
		}
	}
}

// CMP mining cards are reported to throttle dot products, and float and double
// multiplies.
func TestEveryAlgorithmAvoidsThrottledInstructions(t *testing.T) {
	throttled := regexp.MustCompile(`\bdp[24]a\b|\b(mul|mad|fma)\.\S*f(32|64)\b`)
	cmp40HX := gpu.Traits{Capability: 75, MaxThreads: 1024, SharedBytes: 64 << 10}
	for _, spec := range forCards {
		if !slices.ContainsFunc(offered(t, cmp40HX, spec), func(k kernels.GPUKernel) bool { return !throttled.MatchString(readPTX(t, k)) }) {
			t.Errorf("every kernel of %s has them", spec.Name)
		}
	}
}

func TestReleasedKernelsKeepTheirNamesAndCards(t *testing.T) {
	released := map[string]map[string]int{ // with the capability that each needed
		"keccak":   {"doubles": 70, "multiplies": 70, "plain": 0},
		"sha256d":  {"doubles": 70, "multiplies": 70, "plain": 0},
		"shavite3": {"128k": 0, "64k": 0, "32k": 0, "4k": 0},
		"deti":     {"multiplies": 70, "plain": 0},
		"ethash":   {"hinted": 80, "plain": 0},
	}
	for _, spec := range forCards {
		for name, capability := range released[spec.Name] {
			if !slices.ContainsFunc(spec.GPU, func(k kernels.GPUKernel) bool { return k.Name == name && k.Capability <= capability }) {
				t.Errorf("%s has no kernel %s for capability %d", spec.Name, name, capability)
			}
		}
	}
}
