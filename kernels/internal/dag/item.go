package dag

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"golang.org/x/crypto/sha3"

	"github.com/lodeminer/lode/kernels"
)

const (
	itemBytes = 64
	itemWords = 16

	// FNVPrime is the multiplier in [FNV].
	FNVPrime = 0x01000193
)

// An Item is 64 bytes of a dataset, or a row of its cache.
type Item = [itemWords]uint32

// ItemsOf returns the same memory as words, cut into items.
func ItemsOf(words []uint32) []Item {
	return unsafe.Slice((*Item)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/itemWords)
}

// Definition returns the plain definition of an item with the given number of parents.
func Definition(parents int) func(dataset *kernels.Dataset, index uint32, words []uint32) {
	return func(dataset *kernels.Dataset, index uint32, words []uint32) {
		plainCompute(ItemsOf(dataset.Cache), parents, []uint32{index}, ItemsOf(words))
	}
}

// plainItems is the most that plainCompute takes.
const plainItems = 32

// plainCompute computes the dataset's items with these indices. They fetch their
// parents together, so that their waits for memory overlap. A cache never
// changes, and watching every read of it makes the race detector 50 times slower.
//
//go:norace
func plainCompute(cache []Item, parents int, indices []uint32, items []Item) {
	rows := uint32(len(cache))
	for i := range items {
		startItem(&items[i], cache, indices[i])
		items[i] = hashItem(&items[i])
	}
	var chosen [plainItems]*Item
	for parent := range uint32(parents) {
		for i := range items {
			chosen[i] = &cache[FNV(indices[i]^parent, items[i][parent%itemWords])%rows]
		}
		prefetch(chosen[:len(items)])
		for i := range items {
			Absorb(&items[i], chosen[i])
		}
	}
	for i := range items {
		items[i] = hashItem(&items[i])
	}
}

// prefetch reads a word of each row, in a loop so short that the processor
// waits for them all at once.
//
//go:norace
func prefetch(rows []*Item) {
	var sum uint32
	for _, row := range rows {
		sum += row[0]
	}
	runtime.KeepAlive(sum)
}

func startItem(mix *Item, cache []Item, index uint32) {
	*mix = cache[index%uint32(len(cache))]
	mix[0] ^= index
}

// FNV mixes a word into another.
func FNV(a, b uint32) uint32 { return a*FNVPrime ^ b }

// Absorb mixes d into m. It is most of the work of a verification, so it is written out.
//
//go:norace
func Absorb(m, d *Item) {
	m[0], m[1], m[2], m[3] = FNV(m[0], d[0]), FNV(m[1], d[1]), FNV(m[2], d[2]), FNV(m[3], d[3])
	m[4], m[5], m[6], m[7] = FNV(m[4], d[4]), FNV(m[5], d[5]), FNV(m[6], d[6]), FNV(m[7], d[7])
	m[8], m[9], m[10], m[11] = FNV(m[8], d[8]), FNV(m[9], d[9]), FNV(m[10], d[10]), FNV(m[11], d[11])
	m[12], m[13], m[14], m[15] = FNV(m[12], d[12]), FNV(m[13], d[13]), FNV(m[14], d[14]), FNV(m[15], d[15])
}

// Compress folds each four words of two items into one word of a mix hash.
func Compress(first, second *Item) (digest [8]uint32) {
	for half, words := range [...]*Item{first, second} {
		for i := range 4 {
			w := words[4*i:]
			digest[4*half+i] = FNV(FNV(FNV(w[0], w[1]), w[2]), w[3])
		}
	}
	return digest
}

func hashItem(x *Item) Item { return Keccak512(AppendWords(make([]byte, 0, itemBytes), x[:])) }

// Keccak256 is the hash with its original padding, not SHA-3's.
func Keccak256(message []byte) (digest [32]byte) {
	h := sha3.NewLegacyKeccak256()
	h.Write(message)
	h.Sum(digest[:0])
	return digest
}

// Keccak512 is its longer form.
func Keccak512(message []byte) (digest Item) {
	h := sha3.NewLegacyKeccak512()
	h.Write(message)
	sum := h.Sum(make([]byte, 0, itemBytes))
	for i := range digest {
		digest[i] = binary.LittleEndian.Uint32(sum[4*i:])
	}
	return digest
}

// AppendWords appends words in little-endian order.
func AppendWords(b []byte, words []uint32) []byte {
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}
