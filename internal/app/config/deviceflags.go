package config

import (
	"fmt"
)

// DeviceFlags choose devices and tune them.
type DeviceFlags struct {
	Choice
	Tuning
}

// Choice says which devices to use.
type Choice struct {
	Backend List   `placeholder:"NAME" help:"auto (the default: the cards, or else the CPU), ${backends}. A list takes several."`
	Devices List   `short:"d" placeholder:"LIST" help:"Only these: numbers, IDs or PCI addresses, as lode devices shows them."`
	Kernel  string `placeholder:"NAME" help:"Use this kernel in place of the fastest."`

	// AlwaysRun takes the CPU if broken drivers leave no other device. It is no
	// flag: the demo sets it.
	AlwaysRun bool `kong:"-"`
}

// Tuning says how hard to drive the devices.
type Tuning struct {
	Intensity   Intensities `short:"i" placeholder:"N" help:"2^N nonces a launch, for all cards or as a list (default: sized by time)."`
	Threads     int         `short:"t" placeholder:"N" help:"CPU threads (default, and at most: one for each processor)."`
	CPUDataset  Word        `default:"auto" words:"auto,light,full" placeholder:"HOW" help:"Mine Ethash or ProgPoW on the CPU from the cache (light), from the whole dataset (full), or from one and then the other (auto, the default)."`
	CPUAffinity Mask        `placeholder:"MASK" help:"Run only on these processors: 0x3 is the first two (Linux)."`
	CPUPriority int         `default:"2" placeholder:"N" help:"From 0, idle, to 5; the default, 2, changes nothing (Linux)."`
	SerialDAG   bool        `name:"serial-dag" help:"Build the DAG on one card at a time, to spare a weak power supply."`
}

// CheckRanges refuses numbers that are too small or too large.
func (t Tuning) CheckRanges() error {
	switch {
	case t.Threads < 0 || t.Threads > maxThreads:
		return Wrong("threads", fmt.Errorf("--threads %d: use 1 to %d, or 0 for one on each processor", t.Threads, maxThreads))
	case t.CPUPriority < 0 || t.CPUPriority > 5:
		return Wrong("cpu-priority", fmt.Errorf("--cpu-priority %d: use 0 (idle) to 5 (highest); 2 is normal", t.CPUPriority))
	}
	return nil
}

const maxThreads = 4096

// NormalPriority is the CPUPriority that changes nothing.
const NormalPriority = 2

// Safety says what to do about devices in trouble.
type Safety struct {
	Tstop           Temperatures `aliases:"max-temp,temperature-limit" placeholder:"CELSIUS" help:"Pause a card that gets this hot. A list has a limit for each card."`
	Tstart          Temperatures `aliases:"resume-temp,temperature-start" placeholder:"CELSIUS" help:"Resume it at this (default: 10 below)."`
	TstopMemory     Temperatures `aliases:"tstop-mem" placeholder:"CELSIUS" help:"Pause a card whose memory gets this hot, until it is 10 below."`
	OnDeviceFailure Word         `default:"exit" words:"exit,continue" placeholder:"WHAT" help:"When restarts do not cure a device: exit with code 3 (the default), or continue without it."`
}
