package progpow

import (
	"embed"
	"io/fs"
	"math"
	"slices"

	"github.com/lodeminer/lode/internal/algo/keccakf"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/kernels/internal/gpujob"
)

//go:embed gpu
var gpuFiles embed.FS

// A form is a way to fit the kernel to a card's shared memory.
type form struct {
	name            string
	copies          int // of the table, of 16 KiB each
	threads, blocks int
	team            uint64 // threads that claim nonces together: a warp, or in a form for any card a block
	capability      int
	batch           int // BATCH in gpu/progpow.cu: 4, or 0 for each lane to make its own draws
}

var forms = []form{
	{name: "table8", copies: 8, threads: 1024, blocks: 1, team: 32, capability: 80, batch: 4},
	{name: "table4", copies: 4, threads: 1024, blocks: 1, team: 32, capability: 80},
	{name: "table2", copies: 2, threads: 256, blocks: 4, team: 256},
	{name: "table1", copies: 1, threads: 256, blocks: 4, team: 256},
}

// crowded has 48 warps on a multiprocessor where the others have 32, and so more
// reads in flight. That leaves a thread 40 registers: too few for a program of 32.
var crowded = form{name: "table2-48warps", copies: 2, threads: 512, blocks: 3, team: 512}

// sharedBytes is the size of struct Shared in gpu/progpow.cu.
func (f form) sharedBytes() int {
	table, slots, draws := f.copies*tableWords, 8*f.threads, f.batch*maxRegisters*f.threads/lanes
	exchange, claims := 0, f.threads/32
	if f.capability == 0 {
		exchange = 2 * f.threads
	}
	return 4 * (table + slots + draws + exchange + claims)
}

func (v *variant) gpuKernels() (list []kernels.GPUKernel) {
	if v.registers < maxRegisters {
		list = append(list, v.gpuKernel(crowded))
	}
	for _, f := range forms {
		list = append(list, v.gpuKernel(f))
	}
	return list
}

func (v *variant) gpuKernel(f form) kernels.GPUKernel {
	return kernels.GPUKernel{
		Name:        f.name,
		Files:       gpuFiles,
		Source:      "gpu/progpow.cu",
		Defines:     map[string]int64{"COPIES": int64(f.copies), "BATCH": int64(f.batch)},
		Threads:     f.threads,
		Blocks:      f.blocks,
		Chunk:       f.team,
		SharedBytes: f.sharedBytes(),
		Capability:  f.capability,
		Constants:   v.gpuConstants,
		Periodic: &kernels.Periodic{
			Period: v.period,
			Files:  func(period uint64) fs.FS { return periodFiles{gpuFiles, v, f.copies, v.appendProgram(nil, period)} },
		},
	}
}

// builders are Ethash's kernels, told how many parents an item has. So each period
// compiles only its search.
func (v *variant) builders() []kernels.GPUKernel {
	list := slices.Clone(ethash.Ethash.GPU)
	for i := range list {
		list[i].Constants = func(puzzle kernels.Puzzle) []uint32 { return dag.GPUConstants(puzzle, v.parents) }
	}
	return list
}

// A gpuJob is struct Job in gpu/progpow.cu.
type gpuJob struct {
	minusEntries, reciprocal uint32
	roundConstants           [keccakRounds]uint32
	header                   digest
	firstPadding             [15]uint32
	lastPadding              [9]uint32
}

func (v *variant) gpuConstants(puzzle kernels.Puzzle) []uint32 {
	entries := puzzle.Dataset.Items / entryItems
	job := gpuJob{
		minusEntries: -entries, reciprocal: math.MaxUint32 / entries,
		header: headerOf(puzzle.Message), firstPadding: v.firstPadding, lastPadding: v.lastPadding,
	}
	for round := range job.roundConstants {
		job.roundConstants[round] = uint32(keccakf.RoundConstants[round])
	}
	return gpujob.Words(&job)
}
