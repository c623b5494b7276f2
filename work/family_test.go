package work

import (
	"errors"
	"fmt"
	"testing"
)

var errNoSuchEpoch = errors.New("no such epoch")

func rulesOf(family Family) Rules {
	return Rules{Family: family, Factor: 1, EpochLength: 100, CoinbaseHash: DoubleSHA256, Seed: func(epoch int) (Seed, error) {
		if epoch > 9 {
			return Seed{}, errNoSuchEpoch
		}
		return Seed{byte(epoch)}, nil
	}}
}

func TestFamiliesDescribeThemselves(t *testing.T) {
	cases := map[Family]struct {
		traits      Traits
		ground      string
		messageSize int
		seed        Seed
	}{
		Blocks: {Traits{DisputedFactor: true, BlockTemplates: true}, "*work.Block", 80, Seed{}},
		Seals:  {Traits{Getwork: true, DifficultyInHashes: true}, "*work.Seal", 32, Seed{7}},
		Coins:  {Traits{Minted: true}, "*work.Coin", 55, Seed{}},

		ProgramSeals: {Traits{DifficultyInHashes: true}, "*work.ProgramSeal", 40, Seed{7}},
	}
	for family := range families {
		want := cases[family]
		if got := family.Traits(); got != want.traits {
			t.Errorf("family %d has the traits %+v", family, got)
		}
		job, err := rulesOf(family).SampleJob(7)
		if err != nil {
			t.Fatal(err)
		}
		message, nonces := job.Ground.Template(job.Ground.Size() - 1)
		if fmt.Sprintf("%T", job.Ground) != want.ground || len(message) != want.messageSize || nonces.Count != 1<<32 || job.Seed != want.seed {
			t.Errorf("family %d has the sample %+v, with %d bytes and the nonces %+v", family, job, len(message), nonces)
		}
		if other, _ := rulesOf(family).SampleJob(7); other.Ground.Key() == job.Ground.Key() {
			t.Errorf("family %d gives the same sample twice", family)
		}
	}
}

func TestUnknownFamilyIsTakenForBlocks(t *testing.T) {
	if got := Family(99).Traits(); got != Blocks.Traits() {
		t.Errorf("got %+v", got)
	}
}

func TestSampleJobNeedsAKnownEpoch(t *testing.T) {
	if _, err := rulesOf(Seals).SampleJob(10); !errors.Is(err, errNoSuchEpoch) {
		t.Errorf("got %v", err)
	}
}
