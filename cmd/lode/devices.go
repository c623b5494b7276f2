package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/app/hardware"
	"github.com/lodeminer/lode/internal/app/settings"
	"github.com/lodeminer/lode/internal/status/logs"
)

// withCure words an error, and then its cure if it has one.
func withCure(err error) string {
	if cure := backends.Cure(err); cure != "" {
		return err.Error() + ". " + cure
	}
	return err.Error()
}

type devicesCmd struct {
	Backend settings.List `placeholder:"NAME" help:"Number the devices as mining with this --backend would."`
	Algo    string        `short:"a" aliases:"algorithm" placeholder:"NAME" help:"List each device's kernels for this algorithm."`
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
			memory := "-"
			if info.Memory > 0 {
				memory = logs.Bytes(info.Memory).String()
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", cmp.Or(chosen.Label(info.ID), "-"), info.ID, info.Backend,
				cmp.Or(info.PCI, "-"), memory, logs.Escape(info.Model), strings.Join(device.Kernels(spec), " "))
		}
	}
	table.Flush()
	for _, id := range chosen.Skipped {
		notes = append(notes, id+" is integrated, so it mines only if -d names it.")
	}
	fmt.Fprintf(a.Stdout, "\n--backend %s uses the devices that have an entry under -d.\n", cmp.Or(strings.Join(c.Backend, ","), hardware.Auto))
	for _, line := range notes {
		fmt.Fprintln(a.Stdout, line)
	}
	return nil
}
