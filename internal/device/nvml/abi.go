package nvml

import (
	"math"
	"structs"
	"unsafe"

	"github.com/lodeminer/lode/internal/status"
)

// This file mirrors the parts of nvml.h that lode uses.

type (
	handle uintptr
	result int32
)

const success result = 0

const (
	sensorCore             = 0
	clockCore              = 0
	clockMemory            = 2
	fieldMemoryTemperature = 82
)

// throttleBits are the bits of nvmlClocksThrottleReasons that stand for each
// reason. The others mean that the card is idle, or that its owner set its clocks.
var throttleBits = map[status.Throttle]uint64{
	status.PowerCap:         0x04,        // SwPowerCap
	status.Thermal:          0x20 | 0x40, // SwThermalSlowdown, HwThermalSlowdown
	status.HardwareSlowdown: 0x08 | 0x80, // HwSlowdown, HwPowerBrakeSlowdown
}

type memoryV1 struct {
	_     structs.HostLayout
	total uint64
	_     uint64 // free
	used  uint64
}

type memoryV2 struct {
	_       structs.HostLayout
	version uint32
	total   uint64
	_, _    uint64 // reserved, free
	used    uint64
}

const memoryV2Version = 2<<24 | uint32(unsafe.Sizeof(memoryV2{}))

type fieldValue struct {
	_      structs.HostLayout
	id     uint32
	_      uint32 // scope
	_, _   int64  // timestamp, latency
	kind   int32
	result result
	value  uint64 // a union, of which kind names the member
}

// The kinds of field that are not a 32-bit or wider integer.
const (
	kindDouble = 0
	kindShort  = 6
)

// number reads a value that is known to be small, so that the low half of any
// wider integer holds all of it.
func (f fieldValue) number() float64 {
	switch f.kind {
	case kindDouble:
		return math.Float64frombits(f.value)
	case kindShort:
		return float64(uint16(f.value))
	default:
		return float64(int32(f.value))
	}
}
