package work

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// maxHeight is the most that a block's header can hold. An algorithm's largest
// epoch may set a lower limit.
const maxHeight = math.MaxUint32

var programSeals = description{Traits: Traits{DifficultyInHashes: true}, unit: bitcoinUnit, sample: sampleProgramSeal}

func sampleProgramSeal(rules Rules, epoch int) (*Job, error) {
	if _, err := rules.Seed(epoch); err != nil {
		return nil, err
	}
	return rules.SampleJobAt(uint64(epoch) * rules.EpochLength)
}

// A ProgramSeal is the [Ground] of a ProgPoW job: a [Seal] whose height chooses
// the program that the hash runs, and by [Rules.SeedAt] the dataset. The height is
// part of the message, so no share can come from another height's program:
//
//	message = Header | Height, 8 bytes LE
type ProgramSeal struct {
	Seal
	Height uint64
}

// Key implements [Ground].
func (p *ProgramSeal) Key() [32]byte { return sha256.Sum256(fmt.Append(nil, *p)) }

// Template implements [Ground].
func (p *ProgramSeal) Template(roll uint64) ([]byte, Range) {
	header, nonces := p.Seal.Template(roll)
	return binary.LittleEndian.AppendUint64(slices.Clone(header), p.Height), nonces
}

// SeedAt returns the seed of a height, for rules with a PeriodLength. It refuses
// a height that is too great quickly and without building anything.
func (r Rules) SeedAt(height uint64) (Seed, error) {
	if height > maxHeight {
		return Seed{}, fmt.Errorf("height %d is over %d, the largest", height, uint64(maxHeight))
	}
	epoch := int(height / r.EpochLength)
	if r.PinnedFrom > 0 && height >= r.PinnedFrom {
		epoch = r.PinnedEpoch
	}
	seed, err := r.Seed(epoch)
	if err != nil {
		return Seed{}, fmt.Errorf("height %d is too great: %w", height, err)
	}
	return seed, nil
}

// SampleJobAt is [Rules.SampleJob] at a height, for rules with a PeriodLength.
func (r Rules) SampleJobAt(height uint64) (*Job, error) {
	seal := &ProgramSeal{Height: height}
	rand.Read(seal.Header[:])
	seed, err := r.SeedAt(height)
	return &Job{Ground: seal, Seed: seed}, err
}
