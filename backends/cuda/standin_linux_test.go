//go:build !gorgonia

package cuda

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/internal/testenv/fakecuda"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/sha256d"
)

// useLibrary binds the package to another driver until the test ends.
func useLibrary(t *testing.T, path string) {
	realInitialize, realCalls := initialize, cu
	t.Cleanup(func() { initialize, cu = realInitialize, realCalls })
	initialize = func() error { return start(path) }
}

func newRig(t *testing.T, version fakecuda.Version, cards ...fakecuda.Card) *fakecuda.Rig {
	rig := fakecuda.New(t, version, cards...)
	useLibrary(t, rig.Library())
	return rig
}

func listCards(t *testing.T) []backends.Device {
	t.Helper()
	cards, err := Backend.Devices()
	if err != nil {
		t.Fatal(err)
	}
	return cards
}

// wantClass fails unless an error has a cure, and one class and no other. nil is no class.
func wantClass(t *testing.T, err, want error) {
	t.Helper()
	if backends.Cure(err) == "" {
		t.Errorf("%v has no cure", err)
	}
	for _, class := range []error{backends.ErrBusy, backends.ErrSticky, backends.ErrDriver, backends.ErrUnfit} {
		if errors.Is(err, class) != errors.Is(want, class) {
			t.Errorf("got %v, want the class %v", err, want)
		}
	}
}

// prove opens a card, has it find the known answer, and closes it.
func prove(t *testing.T, card backends.Device) error {
	engine, err := selftest.Open(t.Context(), card, sha256d.SHA256d, backends.Options{})
	if err != nil {
		return err
	}
	return engine.Close()
}

// load loads a kernel that the stand-in cannot run, and returns its name.
func load(t *testing.T, spec *kernels.Spec, card backends.Device, name string) string {
	t.Helper()
	engine, err := card.Open(spec, backends.Options{Kernel: name})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	return engine.Kernel()
}

func TestEachKernelFindsTheAnswerAndGivesItsMemoryBack(t *testing.T) {
	rig := newRig(t, fakecuda.Driver580, fakecuda.RTX3070)
	card, spec := listCards(t)[0], sha256d.SHA256d
	if got := card.Kernels(spec); len(got) != len(spec.GPU) {
		t.Errorf("the card has only %q", got)
	}
	for _, name := range card.Kernels(spec) {
		t.Run(name, func(t *testing.T) {
			if enginetest.Open(t, spec, card, backends.Options{Kernel: name}); rig.Used(0) == 0 {
				t.Error("the open engine uses no memory")
			}
		})
	}
	if used := rig.Used(0); used != 0 {
		t.Errorf("%d bytes are still used", used)
	}
}

func TestInfo(t *testing.T) {
	orin := fakecuda.Card{Name: "Orin", Memory: 8 << 30, Capability: 87, Integrated: true, Bus: 0x2a}
	newRig(t, fakecuda.Driver460, orin, fakecuda.RTX2060)
	for i, want := range []backends.Info{
		{Backend: "cuda", ID: "cuda0", Model: fakecuda.RTX2060.Name, GPU: true, PCI: "0000:02:00.0", Memory: 6 << 30, Driver: "CUDA 11.2"},
		{Backend: "cuda", ID: "cuda1", Model: "Orin", GPU: true, PCI: "0000:2a:00.0", Memory: 8 << 30, Driver: "CUDA 11.2", Integrated: true},
	} {
		want.UUID = strings.ReplaceAll("GPU-XXXX-XX-XX-XX-XXXXXX", "X", []string{"a1", "a0"}[i])
		if got := listCards(t)[i].Info(); got != want {
			t.Errorf("got %+v", got)
		}
	}
}

func TestADriverThatDoesNotStartIsToldFromNone(t *testing.T) {
	rig := newRig(t, fakecuda.Driver580)
	for _, result := range []int{803, 804, 999, 304, 2, 46} {
		rig.FailInit(result)
		_, err := Backend.Devices()
		wantClass(t, err, backends.ErrDriver)
		if !strings.Contains(err.Error(), fmt.Sprint(result)) || strings.Contains(backends.Cure(err), "upgrade") != (result/100 == 8) {
			t.Errorf("got %v, with the cure %q", err, backends.Cure(err))
		}
	}
	for _, noCard := range []func(){
		func() { rig.FailInit(0) }, func() { rig.FailInit(100) }, func() { rig.FailInit(34) },
		func() { useLibrary(t, filepath.Join(t.TempDir(), "absent.so")) },
	} {
		noCard()
		if _, err := Backend.Devices(); err == nil || errors.Is(err, backends.ErrDriver) {
			t.Errorf("with no card: %v", err)
		}
	}
	useLibrary(t, "libc.so.6") // as a driver so old that it lacks functions
	_, err := Backend.Devices()
	wantClass(t, err, backends.ErrDriver)
}

func TestACardThatFailsAQueryCostsOnlyItself(t *testing.T) {
	for _, call := range []string{"cuDeviceGet", "cuDeviceGetName", "cuDeviceTotalMem_v2", "cuDeviceGetAttribute"} {
		t.Run(call, func(t *testing.T) {
			const sick = 3
			rig := newRig(t, fakecuda.Driver580, slices.Repeat([]fakecuda.Card{fakecuda.RTX3070}, 8)...)
			healthy := listCards(t)
			rig.Fail(sick, call, 999)
			cards := listCards(t)
			for i := range healthy {
				if got, want := cards[i].Info(), healthy[i].Info(); got.ID != want.ID || !got.GPU || i != sick && got != want {
					t.Errorf("got %+v, want %+v", got, want)
				}
			}
			if got := cards[sick].Kernels(sha256d.SHA256d); len(got) > 0 {
				t.Errorf("it lists %q", got)
			}
			wantClass(t, prove(t, cards[sick]), backends.ErrDriver)
			rig.Fail(sick, call, 0)
			if err := prove(t, cards[sick]); err != nil {
				t.Errorf("once it answers again: %v", err)
			}
		})
	}
}

func TestErrorsHaveTheirClassAtEveryCall(t *testing.T) {
	for _, call := range []string{
		"cuCtxCreate_v2", "cuStreamCreateWithPriority", "cuMemAlloc_v2", "cuModuleLoadData", "cuModuleGetGlobal_v2", "cuModuleGetFunction",
		"cuFuncSetAttribute", "cuMemcpyHtoDAsync_v2", "cuLaunchKernel", "cuStreamSynchronize", "cuMemcpyDtoHAsync_v2",
	} {
		for result, class := range map[int]error{
			2: backends.ErrBusy, 46: backends.ErrBusy, 700: backends.ErrSticky, 702: backends.ErrSticky, 719: backends.ErrSticky, 221: backends.ErrDriver, 999: nil,
		} {
			t.Run(fmt.Sprint(call, "/", result), func(t *testing.T) {
				rig := newRig(t, fakecuda.Driver580, fakecuda.RTX3070)
				rig.Fail(0, call, result)
				wantClass(t, prove(t, listCards(t)[0]), class)
				if used := rig.Used(0); used != 0 {
					t.Errorf("%d bytes are still used", used)
				}
			})
		}
	}
}

func TestFreeMemoryIsCheckedBeforeABuild(t *testing.T) {
	rig := newRig(t, fakecuda.Driver580, fakecuda.RTX2060)
	card := listCards(t)[0]
	rig.Take(0, 2<<30)
	rig.Fail(0, "cuMemAlloc_v2", 999) // which must not be reached: on Windows it would succeed
	for gibibytes, class := range map[uint32]error{5: backends.ErrBusy, 6: backends.ErrUnfit} {
		_, err := card.NewTable(ethash.Ethash, kernels.Layout{Items: gibibytes << 24, ItemWords: 16}, 0, backends.Options{})
		wantClass(t, err, class)
	}
}

func TestAKernelsFetchSizeLastsOnlyForItsSearches(t *testing.T) {
	narrow := *sha256d.SHA256d
	narrow.GPU = slices.Clone(narrow.GPU)
	for i := range narrow.GPU {
		narrow.GPU[i].FetchBytes = 32
	}
	for version, want := range map[fakecuda.Version][]int64{fakecuda.Driver580: {0, 32, 64}, fakecuda.Driver384: {0, 0, 0}} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			rig := newRig(t, version, fakecuda.P100)
			card := listCards(t)[0]
			for i, spec := range []*kernels.Spec{sha256d.SHA256d, &narrow, sha256d.SHA256d} {
				if enginetest.Open(t, spec, card, backends.Options{}); rig.FetchBytes(0) != want[i] {
					t.Errorf("after search %d the size is %d, want %d", i, rig.FetchBytes(0), want[i])
				}
			}
		})
	}
}

func TestDriver460MinesEthashWithoutHints(t *testing.T) {
	newRig(t, fakecuda.Driver460, fakecuda.RTX3070)
	card := listCards(t)[0]
	if got := load(t, ethash.Ethash, card, ""); got != "plain" || card.Kernels(ethash.Ethash)[0] != "hinted" {
		t.Errorf("it uses %s of %q", got, card.Kernels(ethash.Ethash))
	}
	_, err := card.Open(ethash.Ethash, backends.Options{Kernel: "hinted"})
	wantClass(t, err, backends.ErrUnfit)
}

func TestEveryKernelThatAnOldCardListsLoadsOnTheOldestDriver(t *testing.T) {
	newRig(t, fakecuda.Driver384, fakecuda.P100, fakecuda.RTX2060)
	for _, card := range listCards(t) {
		for _, spec := range catalog.Algorithms {
			names := card.Kernels(spec)
			if len(names) == 0 && len(spec.GPU) > 0 {
				t.Errorf("%s has no %s kernel", card.Info().Model, spec.Name)
			}
			for _, name := range names {
				load(t, spec, card, name)
			}
		}
		if err := prove(t, card); err != nil {
			t.Error(err)
		}
	}
}
