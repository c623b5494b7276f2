package gpu

import (
	"cmp"
	"math"
	"slices"

	"github.com/lodeminer/lode/kernels"
)

// proofNonces are searched at a limit that half of all hashes meet, so a wrong
// program finds the same ones as the host once in 2^32 times.
const proofNonces = 32

// A prover holds the buffers in which periods' programs are tried. Its dataset is
// the known answer's, so a proof is quick and does not depend on the loaded one.
type prover struct {
	dataset        *kernels.Dataset
	table, results Buffer
}

func (e *engine) startProver() (err error) {
	dataset := e.spec.Known().Dataset
	items := slices.Clone(dataset.Head)
	for index := uint32(len(items)); index < dataset.Items; index++ {
		items = append(items, e.spec.Datasets.Item(dataset, index))
	}
	e.prover.dataset = dataset
	if e.prover.table, err = e.upload(wordsOf(items)); err != nil {
		return err
	}
	e.prover.results, err = e.driver.Allocate(4 * resultWords)
	return err
}

func (e *engine) stopProver() (err error) {
	for _, buffer := range []Buffer{e.prover.table, e.prover.results} {
		if buffer != 0 {
			err = cmp.Or(err, e.driver.Free(buffer))
		}
	}
	return err
}

// prove fails unless a period's program agrees with the definition.
func (e *engine) prove(kernel kernels.GPUKernel, program Program, period uint64) error {
	job, err := e.spec.Rules.SampleJob(period * e.spec.Rules.PeriodLength)
	if err != nil {
		return nil // past the largest height, so it will never be searched
	}
	puzzle := kernels.Puzzle{Dataset: e.prover.dataset, Limit: math.MaxUint32 / 2}
	puzzle.Message, _ = job.Space.Template(0)
	var want []uint32
	for nonce := range uint32(proofNonces) {
		if hash, _ := e.spec.Define(puzzle.Message, puzzle.Dataset, uint64(nonce)); hash.Top() <= puzzle.Limit {
			want = append(want, nonce)
		}
	}
	found, err := e.searchProof(kernel, program, puzzle)
	if slices.Sort(found); err == nil && !slices.Equal(found, want) {
		return unstable("the card's hashes are not the host's")
	}
	return err
}

func (e *engine) searchProof(kernel kernels.GPUKernel, program Program, puzzle kernels.Puzzle) (found []uint32, _ error) {
	words := make([]uint32, resultWords)
	words[enoughWord] = slots + 1
	if err := e.driver.Write(e.prover.results, 0, words[:firstSlot]); err != nil {
		return nil, err
	}
	h := header{count: proofNonces, chunks: uint32((proofNonces + kernel.Chunk - 1) / kernel.Chunk), limit: puzzle.Limit, partItems: puzzle.Dataset.Items}
	if err := e.run(program, Launch{
		Entry: "search", Blocks: 1, Job: append(h.appendTo(nil), kernel.Constants(puzzle)...),
		Output: e.prover.results, Inputs: [MaxInputs]Buffer{e.prover.table},
	}); err != nil {
		return nil, err
	}
	err := e.driver.Read(e.prover.results, 0, words)
	return words[firstSlot:][:min(words[foundWord], slots)], err
}
