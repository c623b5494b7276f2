// Package cuda mines on NVIDIA cards through the driver alone: the kernels are
// embedded as PTX, so a rig needs no toolkit.
//
// The driver's API has two bindings, with the same few functions. The default,
// in api_purego.go, loads the library at run time and needs no cgo. The build
// tag gorgonia selects api_gorgonia.go, which links it through gorgonia.org/cu.
package cuda

import (
	"errors"
	"fmt"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/kernels"
)

// Backend has a device for each NVIDIA card.
var Backend = backends.Backend{Name: "cuda", Devices: devices}

// launchTime is long enough for the host to sleep most of the time. It delays
// neither a new job nor a share, since both cut the launch short.
const launchTime = 80 * time.Millisecond

// An attribute is a CUdevice_attribute.
type attribute int32

const (
	maxThreadsPerBlock   attribute = 1
	multiprocessorCount  attribute = 16
	pciBus               attribute = 33
	pciDevice            attribute = 34
	pciDomain            attribute = 50
	capabilityMajor      attribute = 75
	capabilityMinor      attribute = 76
	singleToDoubleRatio  attribute = 87
	sharedBytesByDefault attribute = 8
	sharedBytesOnRequest attribute = 97
)

func devices() ([]backends.Device, error) {
	count, err := countDevices()
	if err == nil && count == 0 {
		err = errors.New("the driver sees none")
	}
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA card is usable (%w): install NVIDIA's driver, and check it with nvidia-smi", err)
	}
	var cards []*gpu.Card
	for ordinal := range count {
		card, err := describe(ordinal)
		if err != nil {
			return nil, fmt.Errorf("CUDA device %d: %w", ordinal, err)
		}
		cards = append(cards, card)
	}
	return gpu.Number(cards), nil
}

func describe(ordinal int) (*gpu.Card, error) {
	device, name, memory, err := getDevice(ordinal)
	if err != nil {
		return nil, err
	}
	get := func(which attribute) int {
		value, failed := getAttribute(device, which)
		err = errors.Join(err, failed)
		return value
	}
	card := &gpu.Card{
		About: backends.Info{
			Backend: "cuda",
			Model:   name,
			GPU:     true,
			PCI:     gpu.PCIAddress(get(pciDomain), get(pciBus), get(pciDevice)),
			Memory:  memory,
		},
		Traits: gpu.Traits{
			Units:         get(multiprocessorCount),
			MaxThreads:    get(maxThreadsPerBlock),
			SharedBytes:   get(sharedBytesLimit),
			MaxBuffer:     memory,
			Capability:    10*get(capabilityMajor) + get(capabilityMinor),
			FastDoubles:   get(singleToDoubleRatio) <= 2,
			Interruptible: true,
			LaunchTime:    launchTime,
		},
		Load: func(kernel kernels.GPUKernel) (gpu.Driver, error) { return load(device, kernel) },
	}
	return card, err
}
