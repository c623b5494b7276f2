package octopus

import (
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

// BenchmarkCPU times the host's parts with the toy dataset, where nothing waits for memory.
func BenchmarkCPU(b *testing.B) {
	answer, kernel := known(), kerneltest.Supported(Octopus)[0]
	puzzle := kernels.Puzzle{Message: answer.Message, Dataset: answer.Dataset}
	scanner, table := kernel.New(), kerneltest.WholeTable(kernel, answer.Dataset)
	scanner.Load(puzzle, table)
	for name, part := range map[string]func(){
		"verify":     func() { define(answer.Message, answer.Dataset, answer.Nonce) },
		"new header": func() { scanner.Load(puzzle, table) },
		"32 nonces":  func() { scanner.Scan(0, sharers, nil) },
		"card's job": func() { gpuConstants(puzzle) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				part()
			}
		})
	}
}

// BenchmarkJobs times each card with a new header twice a second, as Conflux has, and
// with one header throughout. Run it with -benchtime=1x.
func BenchmarkJobs(b *testing.B) {
	const span = 4 * time.Second
	for _, device := range gpuDevices(b) {
		if !device.Info().GPU {
			continue
		}
		dataset := datasetOf(b, work.Epoch{})
		engine := openOn(b, device, dataset)
		mine(b, engine, dataset, 1, time.Second) // The launches find their size, and the card its clock.
		for _, interval := range []time.Duration{span, 500 * time.Millisecond} {
			b.Run(device.Info().Backend+"/"+interval.String(), func(b *testing.B) {
				var hashes uint64
				for b.Loop() {
					hashes += mine(b, engine, dataset, int(span/interval), interval)
				}
				b.ReportMetric(float64(hashes)/b.Elapsed().Seconds()/1e6, "MH/s")
			})
		}
	}
}

// openOn returns an engine that uses a table of a dataset.
func openOn(b *testing.B, device backends.Device, dataset *kernels.Dataset) backends.Engine {
	engine, err := device.Open(Octopus, backends.Options{})
	if err != nil {
		b.Fatal(err)
	}
	table, err := selftest.BuildTable(b.Context(), device, Octopus, dataset, backends.Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _ = engine.Close(), table.Close() })
	engine.Use(table)
	return engine
}

// mine has all of an engine's lanes search one job after another, and returns how many
// nonces they searched. As in a rig, each lane goes on to the next job by itself.
func mine(b *testing.B, engine backends.Engine, dataset *kernels.Dataset, jobs int, interval time.Duration) uint64 {
	var taken, hashes atomic.Uint64
	var lanes sync.WaitGroup
	began := time.Now()
	for _, lane := range engine.Lanes() {
		lanes.Go(func() {
			for job := range jobs {
				header := binary.LittleEndian.AppendUint64(known().Message[:24:24], uint64(began.UnixNano())+uint64(job))
				ctx, cancel := context.WithDeadline(b.Context(), began.Add(time.Duration(job+1)*interval))
				for ctx.Err() == nil {
					count := lane.Appetite()
					nonces := work.Range{Start: taken.Add(count), Count: count}
					_, searched, err := lane.Search(ctx, kernels.Puzzle{Message: header, Dataset: dataset}, nonces, nil)
					if err != nil {
						b.Error(err)
						cancel()
					}
					hashes.Add(searched)
				}
				cancel()
			}
		})
	}
	lanes.Wait()
	return hashes.Load()
}
