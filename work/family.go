package work

import "math/big"

// A Family is a kind of job.
type Family int

// The families, each with the type of [Space] that its jobs have.
const (
	Blocks  Family = iota // a coinbase with merkle branches, as in Bitcoin: [Block]
	Headers               // a fixed header and a nonce prefix, as in Ethash: [Header]
	Coins                 // DETI coins: [Coin]
)

// families lists their descriptions. Each is in the file of its Space.
var families = map[Family]description{Blocks: blocks, Headers: headers, Coins: coins}

// Traits are what a miner needs to know of a family, so that it never has to
// ask which one it has.
type Traits struct {
	// Minted is whether a hash at difficulty 1 is itself a coin. Such finds are
	// stored by the miner, need no pool, and would be missed at any higher
	// difficulty.
	Minted bool
	// DisputedFactor is whether pools disagree on an algorithm's [Rules.Factor].
	DisputedFactor bool
	// BlockTemplates is whether its coins' nodes give work by getblocktemplate.
	BlockTemplates bool
	// DifficultyInHashes is whether pools show a difficulty as the hashes that a
	// share takes, such as 4 G, and not as a multiple of difficulty 1.
	DifficultyInHashes bool
}

// Traits returns those of the family.
func (f Family) Traits() Traits { return f.describe().Traits }

// A description is all that is particular to a family, apart from its Space.
type description struct {
	Traits
	// unit returns the number that a difficulty divides, given Rules.Factor.
	unit func(factor int64) *big.Int
	// unusedBits is how much shorter than a Hash the family's digests are.
	unusedBits uint
	sample     func(rules Rules, height uint64) Space
}

// describe takes an unknown family for Blocks, as it does the zero value.
func (f Family) describe() description {
	if known, ok := families[f]; ok {
		return known
	}
	return blocks
}

// bitcoinUnit is the target of Bitcoin's difficulty 1, made easier by a factor.
func bitcoinUnit(factor int64) *big.Int { return new(big.Int).Lsh(big.NewInt(0xffff*factor), 208) }
