// Package opencl mines on any maker's cards, and on processors that have an
// OpenCL runtime. It loads the ICD loader at run time, with no cgo, and has it
// compile the same kernel source that the CUDA backend's PTX is made from.
package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// Backend has a device for each card and processor of every platform.
var Backend = backends.Backend{Name: "opencl", Devices: devices, NoCards: noCards}

// launchTime is short because OpenCL has no way to interrupt a launch: a new
// job waits for the two that are in flight.
const launchTime = 10 * time.Millisecond

const (
	deviceType       query = 0x1000
	computeUnits     query = 0x1002
	maxWorkGroupSize query = 0x1004
	maxAllocation    query = 0x1010
	globalMemory     query = 0x101f
	localMemory      query = 0x1023
	deviceName       query = 0x102b

	nvidiaMajor     query = 0x4000
	nvidiaMinor     query = 0x4001
	nvidiaPCIBus    query = 0x4008
	nvidiaPCISlot   query = 0x4009
	nvidiaPCIDomain query = 0x400a
	amdTopology     query = 0x4037
	amdBoardName    query = 0x4038
	khronosPCI      query = 0x410f

	typeCPU = 1 << 1
	typeGPU = 1 << 2
)

func devices() ([]backends.Device, error) {
	cards, err := discover()
	if err == nil && len(cards) == 0 {
		err = errors.New("no platform has a device")
	}
	if err != nil {
		return nil, fmt.Errorf("no OpenCL device is usable (%w): install ocl-icd-libopencl1 and your card's OpenCL driver, "+
			"such as rocm-opencl-icd, intel-opencl-icd or NVIDIA's, or pocl-opencl-icd for the CPU", err)
	}
	return gpu.Number(cards), nil
}

// noCards reports that Linux has no device file of any card's driver.
func noCards() bool {
	return runtime.GOOS == "linux" && !slices.ContainsFunc(
		[]string{"/dev/dri", "/dev/kfd", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0"},
		func(path string) bool { _, err := os.Stat(path); return err == nil })
}

func discover() (cards []*gpu.Card, err error) {
	defer keepSignalHandlers()()
	if err := initialize(); err != nil {
		return nil, err
	}
	// A loader with no platform, and a platform with no device, fail and
	// leave the count at zero.
	var platforms [16]platform
	var platformCount uint32
	cl.getPlatformIDs(uint32(len(platforms)), &platforms[0], &platformCount)
	for _, p := range platforms[:min(int(platformCount), len(platforms))] {
		var ids [64]device
		var count uint32
		cl.getDeviceIDs(p, typeCPU|typeGPU, uint32(len(ids)), &ids[0], &count)
		for _, id := range ids[:min(int(count), len(ids))] {
			card := describe(id)
			// Two platforms may offer the same card.
			if !slices.ContainsFunc(cards, func(c *gpu.Card) bool { return c.About.PCI != "" && c.About.PCI == card.About.PCI }) {
				cards = append(cards, card)
			}
		}
	}
	return cards, nil
}

func describe(d device) *gpu.Card {
	capability := 10*int(ask[uint32](d, nvidiaMajor)) + int(ask[uint32](d, nvidiaMinor))
	card := &gpu.Card{
		About: backends.Info{
			Backend: "opencl",
			Model:   strings.TrimSpace(cmp.Or(askText(d, amdBoardName), askText(d, deviceName))),
			GPU:     ask[uint64](d, deviceType)&typeGPU != 0,
			PCI:     pciAddress(d, capability != 0),
			Memory:  ask[uint64](d, globalMemory),
		},
		Traits: gpu.Traits{
			Units:       int(ask[uint32](d, computeUnits)),
			MaxThreads:  int(ask[uintptr](d, maxWorkGroupSize)),
			SharedBytes: int(ask[uint64](d, localMemory)),
			MaxBuffer:   ask[uint64](d, maxAllocation),
			Capability:  capability,
			// OpenCL does not tell, but these are the data-centre chips.
			FastDoubles: slices.Contains([]int{70, 80, 90, 100}, capability),
			LaunchTime:  launchTime,
		},
	}
	card.Load = func(kernel kernels.GPUKernel) (gpu.Driver, error) { return load(d, buildOptions(card, kernel), kernel) }
	return card
}

func buildOptions(card *gpu.Card, kernel kernels.GPUKernel) string {
	options := fmt.Sprint("-w -DCAPABILITY=", card.Traits.Capability)
	switch {
	case !card.About.GPU:
		options += " -DON_PROCESSOR"
	case card.Traits.Capability != 0:
		// So that as many blocks fit a multiprocessor as the kernel counts on.
		const registers, allottedBy = 1 << 16, 8
		options += fmt.Sprint(" -cl-nv-maxrregcount=", min(registers/(kernel.Threads*kernel.Blocks), 255)/allottedBy*allottedBy)
	}
	return options
}

// pciAddress tries the standard's extension, then each maker's own.
func pciAddress(d device, nvidia bool) string {
	type khronos struct{ domain, bus, device, _ uint32 }
	type amd struct {
		kind           uint32
		_              [17]byte
		bus, device, _ uint8
	}
	if address := ask[khronos](d, khronosPCI); address != (khronos{}) {
		return gpu.PCIAddress(int(address.domain), int(address.bus), int(address.device))
	}
	if address := ask[amd](d, amdTopology); address.kind == 1 {
		return gpu.PCIAddress(0, int(address.bus), int(address.device))
	}
	if nvidia {
		return gpu.PCIAddress(int(ask[uint32](d, nvidiaPCIDomain)), int(ask[uint32](d, nvidiaPCIBus)), int(ask[uint32](d, nvidiaPCISlot)>>3))
	}
	return ""
}
