package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/rig"
	"github.com/lodeminer/lode/internal/device/fault"
	"github.com/lodeminer/lode/internal/host/sched"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

// deviceFlags choose devices and tune them.
type deviceFlags struct {
	config.Choice
	config.Tuning
}

func (f *deviceFlags) check() error {
	return cmp.Or(allBackends.Check(f.Backend), f.CheckRanges())
}

// driverTimeout is how long the drivers may take to list their cards. One that
// waits for a card that has dropped off the bus never does.
const driverTimeout = 3 * time.Minute

// find returns the chosen devices, or nothing at all if ctx ends first: a
// driver can take many seconds to start, and cannot be interrupted.
func (f *deviceFlags) find(ctx context.Context, specs ...*kernels.Spec) (*rig.Rig, error) {
	var found *rig.Rig
	done := make(chan error, 1)
	go func() {
		var err error
		if found, err = allBackends.Choose(f.Choice, specs); err == nil {
			err = found.CheckIntensities(f.Intensity)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return found, err
	case <-time.After(driverTimeout):
		return nil, fmt.Errorf("%w: it has listed no card in %v; reboot, and check the risers", fault.ErrDriver, driverTimeout)
	case <-ctx.Done():
		return nil, nil
	}
}

// prepare says which devices were chosen, and readies the process for them.
func (f *deviceFlags) prepare(found *rig.Rig, log *slog.Logger) {
	using := "using " + found.String()
	if found.NoCards {
		using += ", as there is no GPU to use; lode devices says why"
	}
	if len(found.Skipped) > 0 {
		using += "; " + strings.Join(found.Skipped, " and ") + " is integrated, and mines only if -d names it"
	}
	log.Info(using)
	if threads := rig.Threads(f.Tuning); threads < f.Threads {
		log.Warn("--threads is more than there are processors", "asked", f.Threads, "using", threads)
	}
	if processors := f.CPUAffinity.Processors; len(processors) > 0 {
		if err := sched.SetAffinity(processors); err != nil {
			log.Warn("ignoring --cpu-affinity", "error", err)
		}
	}
	if f.CPUPriority != config.NormalPriority {
		if err := sched.SetPriority(f.CPUPriority); err != nil {
			log.Warn("ignoring --cpu-priority", "error", err)
		}
	}
}

// withCure words an error, and then its cure if it has one.
func withCure(err error) string {
	if cure := fault.Cure(err); cure != "" {
		return err.Error() + ". " + cure
	}
	return err.Error()
}

type devicesCmd struct {
	Backend config.List `placeholder:"NAME" help:"Number the devices as mining with this --backend would."`
	Algo    string      `short:"a" aliases:"algorithm" placeholder:"NAME" help:"List each device's kernels for this algorithm."`
	config.File
}

func (c *devicesCmd) Run(a *app) error {
	spec, err := findAlgorithm(c.Algo)
	if err != nil {
		return err
	}
	chosen, err := allBackends.Find(c.Backend)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "-d\tID\tBACKEND\tPCI\tMEMORY\tMODEL\t%s KERNELS\n", strings.ToUpper(spec.Name))
	var notes []string
	for _, backend := range allBackends {
		devices, err := backend.Devices()
		if err != nil {
			notes = append(notes, backend.Name+": "+withCure(err))
		}
		for _, device := range devices {
			info := device.Info()
			number, memory := "-", "-"
			if i := slices.IndexFunc(chosen.Devices, func(d backends.Device) bool { return d.Info().ID == info.ID }); i >= 0 {
				number = strconv.Itoa(i)
			}
			if info.Memory > 0 {
				memory = logs.Bytes(info.Memory).String()
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", number, info.ID, info.Backend,
				cmp.Or(info.PCI, "-"), memory, logs.Escape(info.Model), strings.Join(device.Kernels(spec), " "))
		}
	}
	table.Flush()
	for _, id := range chosen.Skipped {
		notes = append(notes, id+" is integrated, so it mines only if -d names it.")
	}
	fmt.Fprintf(a.Stdout, "\n--backend %s uses the numbered devices.\n", cmp.Or(strings.Join(c.Backend, ","), rig.Auto))
	for _, line := range notes {
		fmt.Fprintln(a.Stdout, line)
	}
	return nil
}
