package octopus

import (
	"encoding/binary"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

const (
	itemBytes    = 64
	itemWords    = 16
	itemsPerPage = 4
	mixHashWords = 8

	parents  = 256 // cache rows mixed into an item
	accesses = 32  // pages mixed into a hash, each chosen with one value of the polynomial
)

type (
	item = dag.Item
	page = [itemsPerPage]item
)

// define is light verification: it computes the 128 items that a hash reads. A share
// has no proof.
func define(header []byte, dataset *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
	hash, _ := seal(header, dataset, valuesOf(keyOf(header), nonce))
	return hash, nil
}

// seal is all of the hash that follows the polynomial.
func seal(header []byte, dataset *kernels.Dataset, y values) (_ work.Hash, mixHash [mixHashWords]uint32) {
	w := walk{y: y}
	w.begin(header)
	for access := range uint32(accesses) {
		first := w.firstItem(dataset, access)
		var data page
		dag.Plain.Compute(dataset, parents, []uint32{first, first + 1, first + 2, first + 3}, data[:])
		w.absorb(&data)
	}
	return w.finalHash(), w.mixHash()
}

// A walk is one nonce's way through the dataset.
type walk struct {
	y    values
	seed item
	mix  page
}

// begin makes the seed from y. The nonce itself never enters Keccak.
func (w *walk) begin(header []byte) {
	message := append(make([]byte, 0, itemBytes), header...)
	w.seed = dag.Keccak512(binary.LittleEndian.AppendUint64(message, w.y.fold()))
	w.mix = page{w.seed, w.seed, w.seed, w.seed}
}

// fold is FNV in 64 bits, with the prime of 32.
func (y *values) fold() (folded uint64) {
	for _, value := range y {
		folded = folded*dag.FNVPrime ^ uint64(value)
	}
	return folded
}

// firstItem returns where the page of an access starts.
func (w *walk) firstItem(dataset *kernels.Dataset, access uint32) uint32 {
	word := w.mix[access/itemWords][access%itemWords]
	return dag.FNV(w.seed[0]^access^w.y[access], word) % (dataset.Items / itemsPerPage) * itemsPerPage
}

func (w *walk) absorb(data *page) {
	for i := range w.mix {
		dag.Absorb(&w.mix[i], &data[i])
	}
}

// mixHash compresses each half of the mix as Ethash does its whole mix, and joins the two.
func (w *walk) mixHash() (digest [mixHashWords]uint32) {
	low, high := dag.Compress(&w.mix[0], &w.mix[1]), dag.Compress(&w.mix[2], &w.mix[3])
	for i := range digest {
		digest[i] = dag.FNV(low[i], high[i])
	}
	return digest
}

func (w *walk) finalHash() work.Hash {
	digest := w.mixHash()
	message := make([]byte, 0, itemBytes+4*mixHashWords)
	return dag.Keccak256(dag.AppendWords(dag.AppendWords(message, w.seed[:]), digest[:]))
}
