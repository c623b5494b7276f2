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
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/gpu"
)

// Backend has a device for each card and processor of every platform.
var Backend = backends.Backend{Name: "opencl", Devices: devices, NoCards: noCards}

// launchTime is short because OpenCL has no way to interrupt a launch: a new
// job waits for the two that are in flight.
const launchTime = 10 * time.Millisecond

const (
	deviceType        query = 0x1000
	computeUnits      query = 0x1002
	maxWorkGroupSize  query = 0x1004
	maxAllocation     query = 0x1010
	globalMemory      query = 0x101f
	localMemory       query = 0x1023
	deviceName        query = 0x102b
	driverVersion     query = 0x102d
	hostUnifiedMemory query = 0x1035

	nvidiaMajor     query = 0x4000
	nvidiaMinor     query = 0x4001
	nvidiaPCIBus    query = 0x4008
	nvidiaPCISlot   query = 0x4009
	nvidiaPCIDomain query = 0x400a
	amdTopology     query = 0x4037
	amdBoardName    query = 0x4038
	amdFreeMemory   query = 0x4039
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
	var failed error
	capability := 10*int(optional[uint32](d, nvidiaMajor)) + int(optional[uint32](d, nvidiaMinor))
	kind := required[uint64](d, deviceType, &failed)
	isGPU := kind&typeGPU != 0 || failed != nil
	card := &gpu.Card{
		About: backends.Info{
			Backend:    "opencl",
			Model:      cmp.Or(optional[text](d, amdBoardName).String(), required[text](d, deviceName, &failed).String()),
			GPU:        isGPU,
			PCI:        pciAddress(d),
			Memory:     required[uint64](d, globalMemory, &failed),
			Driver:     optional[text](d, driverVersion).String(),
			Integrated: isGPU && optional[uint32](d, hostUnifiedMemory) != 0,
		},
		Traits: gpu.Traits{
			Units:       int(required[uint32](d, computeUnits, &failed)),
			MaxThreads:  int(required[uintptr](d, maxWorkGroupSize, &failed)),
			SharedBytes: int(required[uint64](d, localMemory, &failed)),
			MaxBuffer:   required[uint64](d, maxAllocation, &failed),
			Capability:  capability,
			LaunchTime:  launchTime,
		},
		Requery: func() *gpu.Card { return describe(d) },
	}
	card.QueryErr = failed
	card.Connect = func() (gpu.Driver, error) { return connect(d, card) }
	return card
}

// pciAddress tries the standard's extension, then each maker's own.
func pciAddress(d device) string {
	type khronos struct{ domain, bus, device, _ uint32 }
	type amd struct {
		kind           uint32
		_              [17]byte
		bus, device, _ uint8
	}
	if address := optional[khronos](d, khronosPCI); address != (khronos{}) {
		return gpu.PCIAddress(int(address.domain), int(address.bus), int(address.device))
	}
	if address := optional[amd](d, amdTopology); address.kind == 1 {
		return gpu.PCIAddress(0, int(address.bus), int(address.device))
	}
	if bus, s := deviceInfo[uint32](d, nvidiaPCIBus); s == success {
		return gpu.PCIAddress(int(optional[uint32](d, nvidiaPCIDomain)), int(bus), int(optional[uint32](d, nvidiaPCISlot)>>3))
	}
	return ""
}
