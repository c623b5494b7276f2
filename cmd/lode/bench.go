package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/miner/bench"
	"github.com/lodeminer/lode/internal/status/logs"
)

const defaultBenchTime = 10 * time.Second

type benchCmd struct {
	config.Common
	Epoch int  `aliases:"benchmark-epoch" placeholder:"N" help:"The epoch, for an algorithm with a dataset (default 0)."`
	JSON  bool `help:"Print one JSON object for each result."`

	deviceFlags    `group:"Devices"`
	config.Logging `group:"Logging"`
}

func (*benchCmd) Help() string {
	return fmt.Sprintf("Each algorithm is measured for --time-limit (default %v) after its set-up; -a all measures them all. "+
		"Results go to standard output and the log to standard error.", defaultBenchTime)
}

func (c *benchCmd) Run(a *app) error {
	specs, err := findAlgorithms(c.Algo)
	if err = cmp.Or(err, c.check()); err != nil {
		return err
	}
	for _, spec := range specs {
		if spec.Datasets == nil {
			continue
		}
		if _, err := spec.Rules.Seed(c.Epoch); err != nil {
			return fmt.Errorf("--epoch: %w", err)
		}
	}
	ctx, stop := untilSignal()
	defer stop()
	found, err := c.find(ctx, specs...)
	if err != nil || ctx.Err() != nil {
		return err
	}
	c.Terse = c.Quiet // the results say what the start-up lines would
	log, err := a.openLog(a.Stderr, c.Logging)
	if err != nil {
		return err
	}
	defer log.Close()
	c.prepare(found, log.Logger)

	var outcome error
	for _, spec := range specs {
		if ctx.Err() != nil {
			break
		}
		limitGarbage(spec)
		results, err := bench.Run(ctx, bench.Config{
			Spec:     spec,
			Devices:  found.Tune(spec, c.Kernel, c.Tuning),
			Duration: cmp.Or(c.TimeLimit.Duration, defaultBenchTime),
			Epoch:    c.Epoch,
			Log:      log.Logger,
		})
		if err != nil {
			log.Error(err.Error(), "algorithm", spec.Name)
			outcome = exitError{code: exitFailed}
		}
		if err := c.print(a.Stdout, results); err != nil {
			return failed(err)
		}
	}
	return outcome
}

func (c *benchCmd) print(out io.Writer, results []bench.Result) error {
	var total float64
	for _, r := range results {
		total += r.HashesPerSecond
		if c.JSON {
			if err := json.NewEncoder(out).Encode(r); err != nil {
				return err
			}
			continue
		}
		how := "kernel " + r.Kernel
		if r.Epoch != nil {
			how += fmt.Sprintf(", epoch %d", *r.Epoch)
		}
		if r.Dataset != "" {
			how += ", " + r.Dataset + " dataset"
		}
		fmt.Fprintf(out, "%-9s %-8s %12v  %s, %s; %d shares checked in %.1f s\n",
			r.Algorithm, r.Device, logs.Rate(r.HashesPerSecond), r.Model, how, r.Shares, r.Seconds)
	}
	if len(results) > 1 && !c.JSON {
		fmt.Fprintf(out, "%-9s %-8s %12v\n", results[0].Algorithm, "total", logs.Rate(total))
	}
	return nil
}
