package ethash

import (
	"encoding/binary"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/dag"
	"github.com/lodeminer/lode/work"
)

const (
	itemBytes    = 64
	itemWords    = 16
	itemsPerPage = 2
	mixHashWords = 8

	parents  = 256 // cache rows mixed into an item
	accesses = 64  // pages mixed into a hash
)

type (
	item = dag.Item
	page = [itemsPerPage]item
)

// define is light verification: it computes the 128 items that a hash reads.
func define(header []byte, dataset *kernels.Dataset, nonce uint64) (work.Hash, []byte) {
	seed := hashNonce(header, nonce)
	mix := page{seed, seed}
	for access := range uint32(accesses) {
		first := itemsPerPage * choosePage(dataset, seed[0], access, &mix)
		var data page
		dag.Plain.Compute(dataset, parents, []uint32{first, first + 1}, data[:])
		absorbPage(&mix, &data)
	}
	hash, mixHash := finalHash(&seed, &mix)
	return hash, mixHash[:]
}

func hashNonce(header []byte, nonce uint64) (seed item) {
	message := append(make([]byte, 0, itemBytes), header...)
	return dag.Keccak512(binary.LittleEndian.AppendUint64(message, nonce))
}

func finalHash(seed *item, mix *page) (hash work.Hash, mixHash [32]byte) {
	digest := compress(mix)
	message := make([]byte, 0, itemBytes+len(mixHash))
	message = dag.AppendWords(dag.AppendWords(message, seed[:]), digest[:])
	return dag.Keccak256(message), [32]byte(message[itemBytes:])
}

func choosePage(dataset *kernels.Dataset, key, access uint32, mix *page) uint32 {
	word := mix[access/itemWords%itemsPerPage][access%itemWords]
	return dag.FNV(key^access, word) % (dataset.Items / itemsPerPage)
}

func compress(mix *page) [mixHashWords]uint32 { return dag.Compress(&mix[0], &mix[1]) }

func absorbPage(mix, data *page) {
	dag.Absorb(&mix[0], &data[0])
	dag.Absorb(&mix[1], &data[1])
}
