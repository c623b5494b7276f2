package work

import "math/big"

// Rules are what a pool and a miner must agree on for an algorithm, apart from
// the hash itself.
type Rules struct {
	Family Family

	// Lookalike names an algorithm that users mistake this one for, if any.
	Lookalike string

	// Factor is how many times easier difficulty 1 is than Bitcoin's.
	// The Coins family has its own scale and ignores it.
	Factor int64
	// Unit, if not zero, is the target that Factor starts from in place of Bitcoin's.
	Unit Target

	// CoinbaseHash gives the first merkle leaf in the Blocks family.
	CoinbaseHash func(coinbase []byte) [32]byte

	// Epoch returns the epoch of a seed in a family with datasets. It refuses an
	// unknown seed quickly and without building anything.
	Epoch func(Seed) (int, error)
	// Seed is the inverse of Epoch.
	Seed func(epoch int) (Seed, error)
	// EpochLength is the number of blocks in an epoch.
	EpochLength uint64
	// PinnedFrom, if not 0, is the height from which the epoch is PinnedEpoch for ever.
	PinnedFrom  uint64
	PinnedEpoch int

	// PeriodLength is the number of blocks that share a program, in the
	// ProgramSeals family. It is 0 for an algorithm that ignores the height.
	PeriodLength uint64
	// Relatives, in that family, returns the other algorithms that have a seed at
	// a height, the likeliest first.
	Relatives func(seed Seed, height uint64) []string
	// EthProxy is whether pools in that family may also speak eth-proxy.
	EthProxy bool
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

// SampleJob makes up a job such as a pool would give, with no target, for a
// benchmark. The epoch matters only to an algorithm with datasets.
func (r Rules) SampleJob(epoch int) (*Job, error) { return r.Family.describe().sample(r, epoch) }
