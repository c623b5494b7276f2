package work

import (
	"errors"
	"fmt"
	"testing"
)

var errNoSuchEpoch = errors.New("no such epoch")

// everyHeight has a new dataset at each of ten heights.
type everyHeight struct{ Epochs }

func (everyHeight) At(height uint64) (Epoch, error) {
	if height > 9 {
		return Epoch{}, errNoSuchEpoch
	}
	return Epoch{Number: int(height)}, nil
}

func rulesOf(family Family) Rules {
	rules := Rules{Family: family, Factor: 1, CoinbaseHash: DoubleSHA256}
	if family == Headers {
		rules.HeaderSize, rules.Epochs = 88, everyHeight{}
	}
	return rules
}

func TestEachFamilyHasASampleJob(t *testing.T) {
	cases := map[Family]struct {
		space       string
		messageSize int
		epoch       int
	}{
		Blocks:  {"*work.Block", 80, 0},
		Headers: {"*work.Header", 88, 7},
		Coins:   {"*work.Coin", 55, 0},
	}
	for family, want := range cases {
		job, err := rulesOf(family).SampleJob(7)
		if err != nil {
			t.Fatal(err)
		}
		message, nonces := job.Space.Template(job.Space.Size() - 1)
		if fmt.Sprintf("%T", job.Space) != want.space || len(message) != want.messageSize || nonces.Count != 1<<32 || job.Epoch.Number != want.epoch {
			t.Errorf("family %d has the sample %+v, with %d bytes and the nonces %+v", family, job, len(message), nonces)
		}
		if other, _ := rulesOf(family).SampleJob(7); other.Space.Key() == job.Space.Key() {
			t.Errorf("family %d gives the same sample twice", family)
		}
	}
}

func TestSampleJobNeedsAKnownEpoch(t *testing.T) {
	if _, err := rulesOf(Headers).SampleJob(10); !errors.Is(err, errNoSuchEpoch) {
		t.Errorf("got %v", err)
	}
}
