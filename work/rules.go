package work

import (
	"math/big"
	"slices"
)

// Rules are what a pool and a miner must agree on for an algorithm, apart from
// the hash itself.
type Rules struct {
	Family Family

	// Dialects are tried at a pool in this order, so a dialect whose handshake has a
	// distinctive answer comes before one that accepts any answer.
	Dialects []Dialect
	// ExplicitDialects are spoken only at a pool whose URL names one of them.
	ExplicitDialects []Dialect

	// Lookalike names an algorithm that users mistake this one for, if any.
	Lookalike string

	// Factor is how many times easier difficulty 1 is than Bitcoin's.
	// The Coins family has its own scale and ignores it.
	Factor int64
	// Unit, if not zero, is the target that Factor starts from in place of Bitcoin's.
	Unit Target

	// CoinbaseHash gives the first merkle leaf in the Blocks family.
	CoinbaseHash func(coinbase []byte) [32]byte

	// HeaderSize is the length in bytes of a job's header in the Headers family.
	HeaderSize int
	// JoinHeight appends a job's height to its header, for an algorithm whose
	// kernels read both. It is nil if they read the header alone.
	JoinHeight func(header []byte, height uint64) []byte

	// Epochs is nil unless the algorithm has datasets.
	Epochs Epochs
	// NeedsHeight is whether every job must state its height, which then decides
	// the epoch.
	NeedsHeight bool
	// PeriodLength is the number of blocks that share a program, for an algorithm
	// whose code changes with the height. It is 0 for any other.
	PeriodLength uint64
	// Relatives, if set, returns the other algorithms whose pools may send a seed
	// with a height, the likeliest first.
	Relatives func(seed Seed, height uint64) []string
}

// Message returns what the kernels hash for a job in the Headers family. It starts
// with the header. If it holds the height too, then so does the key of the job's
// [Space], and no share can come from another height's program.
func (r Rules) Message(header []byte, height uint64) []byte {
	message := slices.Clone(header)
	if r.JoinHeight != nil {
		return r.JoinHeight(message, height)
	}
	return message
}

// EpochAt returns the epoch of a height, or the zero Epoch if the algorithm has no datasets.
func (r Rules) EpochAt(height uint64) (Epoch, error) {
	if r.Epochs == nil {
		return Epoch{}, nil
	}
	return r.Epochs.At(height)
}

// Target returns the exact target of a positive difficulty.
func (r Rules) Target(difficulty *big.Rat) Target {
	n := r.unit()
	n.Mul(n, difficulty.Denom())
	n.Quo(n, difficulty.Num())
	if unused := r.Family.describe().unusedBits; unused > 0 {
		// A short hash fills the top bits, and must be under the quotient.
		n.Rsh(n, unused).Lsh(n, unused)
		if n.Sign() > 0 {
			n.Sub(n, big.NewInt(1))
		}
	}
	return NewTarget(n)
}

// Difficulty returns the highest difficulty that h meets.
func (r Rules) Difficulty(h Hash) float64 {
	return Target(h).Hashes() / NewTarget(r.unit()).Hashes()
}

// unit returns the number that a difficulty divides.
func (r Rules) unit() *big.Int {
	if r.Unit == (Target{}) {
		return r.Family.describe().unit(r.Factor)
	}
	unit := new(big.Int).SetBytes(r.Unit[:])
	return unit.Mul(unit, big.NewInt(r.Factor))
}

// SampleJob makes up a job such as a pool would give at a height, with no target.
func (r Rules) SampleJob(height uint64) (*Job, error) {
	epoch, err := r.EpochAt(height)
	if err != nil {
		return nil, err
	}
	return &Job{Height: height, Epoch: epoch, Space: r.Family.describe().sample(r, height)}, nil
}
