package settings

import "encoding/json"

// Hardware chooses a miner's devices and tunes them.
type Hardware struct {
	Choice
	Tuning
}

// Choice says which devices to use.
type Choice struct {
	Backend List   `placeholder:"NAME" help:"auto (the default: the cards, or else the CPU), ${backends}. A list takes several."`
	Devices List   `short:"d" placeholder:"LIST" help:"Only these: numbers, IDs, PCI addresses or UUIDs, as lode devices shows them."`
	Kernel  string `placeholder:"NAME" help:"Use this kernel in place of the fastest."`

	// AlwaysRun takes the CPU if broken drivers leave no other device. It is no
	// flag: the demo sets it.
	AlwaysRun bool `kong:"-"`
}

// Tuning says how hard to drive the devices.
type Tuning struct {
	Intensity  Intensities `short:"i" placeholder:"N" help:"2^N nonces a launch, for all cards or as a list (default: sized by time)."`
	Threads    int         `short:"t" placeholder:"N" help:"CPU threads (default, and at most: one for each processor)."`
	CPUDataset Word        `default:"auto" words:"auto,light,full" placeholder:"HOW" help:"Where there is a dataset, mine on the CPU from the cache (light), from the whole dataset (full), or from one and then the other (auto, the default)."`
}

// Intensities are powers of two, of which 0 leaves the choice to the device.
type Intensities []float64

// Heat says how hot the cards may get.
type Heat struct {
	Tstop       Temperatures `aliases:"max-temp,temperature-limit" placeholder:"CELSIUS" help:"Pause a card that gets this hot (default: where its driver would slow it, or 95; 0 for never). A list has a limit for each card."`
	Tstart      Temperatures `aliases:"resume-temp,temperature-start" placeholder:"CELSIUS" help:"Resume it at this (default: 10 below)."`
	TstopMemory Temperatures `aliases:"tstop-mem" placeholder:"CELSIUS" help:"Pause a card whose memory gets this hot, until it is 10 below."`
}

// Cards returns how many cards the limits are given for, or 1 if all have the same.
func (h Heat) Cards() int { return max(1, len(h.Tstop), len(h.Tstart), len(h.TstopMemory)) }

// Temperatures are degrees Celsius, one for all cards or one for each. 0 sets no limit.
type Temperatures []float64

// MarshalJSON gives a number, unless there are several.
func (t Temperatures) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]float64(t))
}

// Of returns the limit of the card at a place in the list.
func (t Temperatures) Of(card int) float64 {
	if len(t) == 0 {
		return 0
	}
	return t[card%len(t)]
}
