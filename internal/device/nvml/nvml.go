// Package nvml reads the sensors of NVIDIA cards through the driver's
// management library. It binds no call that could change a card.
package nvml

import (
	"sync"

	"github.com/lodeminer/lode/internal/device/dynlib"
	"github.com/lodeminer/lode/internal/status"
)

// The library's names on Linux and on Windows.
var libraryNames = []string{"libnvidia-ml.so.1", "nvml.dll"}

// Sensors returns a function that reads the card at a PCI address, such as
// "0000:0a:00.0". Without the library or such a card, every reading is missing.
// The function takes as long as the driver does, and is safe for concurrent use.
func Sensors() func(pci string) status.Sensors {
	return sensorsFrom(libraryNames...)
}

func sensorsFrom(names ...string) func(pci string) status.Sensors {
	// Loading costs time and memory that a rig with no cards should not pay.
	load := sync.OnceValue(func() *library { return open(names) })
	return func(pci string) status.Sensors {
		if pci == "" || load() == nil {
			return status.Sensors{}
		}
		return load().read(pci)
	}
}

// A library holds NVML's functions. An old driver leaves the later ones nil.
type library struct {
	initialize  func() result
	cardAt      func(pci string, card *handle) result
	temperature func(card handle, sensor uint32, celsius *uint32) result
	power       func(card handle, milliwatts *uint32) result
	fan         func(card handle, percent *uint32) result
	clock       func(card handle, domain uint32, megahertz *uint32) result
	memory      func(card handle, memory *memoryV1) result

	powerLimit func(card handle, milliwatts *uint32) result
	energy     func(card handle, millijoules *uint64) result
	throttles  func(card handle, reasons *uint64) result
	fields     func(card handle, count int32, fields *fieldValue) result
	memoryV2   func(card handle, memory *memoryV2) result
}

func open(names []string) *library {
	shared, err := dynlib.Open(names...)
	if err != nil {
		return nil
	}
	var l library
	err = shared.Bind(dynlib.Symbols{
		"nvmlInit_v2":                      &l.initialize,
		"nvmlDeviceGetHandleByPciBusId_v2": &l.cardAt,
		"nvmlDeviceGetTemperature":         &l.temperature,
		"nvmlDeviceGetPowerUsage":          &l.power,
		"nvmlDeviceGetFanSpeed":            &l.fan,
		"nvmlDeviceGetClockInfo":           &l.clock,
		"nvmlDeviceGetMemoryInfo":          &l.memory,
	})
	if err != nil || l.initialize() != success {
		return nil
	}
	_ = shared.Bind(dynlib.Symbols{
		"nvmlDeviceGetPowerManagementLimit":         &l.powerLimit,
		"nvmlDeviceGetTotalEnergyConsumption":       &l.energy,
		"nvmlDeviceGetFieldValues":                  &l.fields,
		"nvmlDeviceGetMemoryInfo_v2":                &l.memoryV2,
		"nvmlDeviceGetCurrentClocksThrottleReasons": &l.throttles,
	})
	return &l
}

func (l *library) read(pci string) (sensors status.Sensors) {
	var card handle
	if l.cardAt(pci, &card) != success {
		return sensors
	}
	sensors.Celsius = query(1, func(n *uint32) result { return l.temperature(card, sensorCore, n) })
	sensors.Watts = query(1e3, func(n *uint32) result { return l.power(card, n) })
	sensors.Fan = query(100, func(n *uint32) result { return l.fan(card, n) })
	sensors.CoreHertz = query(1e-6, func(n *uint32) result { return l.clock(card, clockCore, n) })
	sensors.MemoryHertz = query(1e-6, func(n *uint32) result { return l.clock(card, clockMemory, n) })
	if l.powerLimit != nil {
		sensors.WattsLimit = query(1e3, func(n *uint32) result { return l.powerLimit(card, n) })
	}
	if l.energy != nil {
		sensors.Joules = query(1e3, func(n *uint64) result { return l.energy(card, n) })
	}
	sensors.MemoryCelsius = l.memoryCelsius(card)
	sensors.MemoryUsed, sensors.MemoryTotal = l.memoryBytes(card)
	sensors.Throttled = l.throttled(card)
	return sensors
}

// query makes one call, and divides its answer by perUnit to get the base unit.
func query[N uint32 | uint64](perUnit float64, call func(*N) result) *float64 {
	var answer N
	if call(&answer) != success {
		return nil
	}
	return new(float64(answer) / perUnit)
}

func (l *library) memoryCelsius(card handle) *float64 {
	field := fieldValue{id: fieldMemoryTemperature}
	if l.fields == nil || l.fields(card, 1, &field) != success || field.result != success {
		return nil
	}
	// Some cards that lack the sensor report success, and zero.
	if celsius := field.number(); celsius > 0 {
		return &celsius
	}
	return nil
}

func (l *library) throttled(card handle) map[status.Throttle]bool {
	var current uint64
	if l.throttles == nil || l.throttles(card, &current) != success {
		return nil
	}
	throttled := make(map[status.Throttle]bool)
	for reason, bits := range throttleBits {
		throttled[reason] = current&bits != 0
	}
	return throttled
}

// memoryBytes prefers the newer call which, like nvidia-smi, does not count the
// driver's reserve as used.
func (l *library) memoryBytes(card handle) (used, total *float64) {
	newer := memoryV2{version: memoryV2Version}
	if l.memoryV2 != nil && l.memoryV2(card, &newer) == success {
		return new(float64(newer.used)), new(float64(newer.total))
	}
	var older memoryV1
	if l.memory(card, &older) == success {
		return new(float64(older.used)), new(float64(older.total))
	}
	return nil, nil
}
