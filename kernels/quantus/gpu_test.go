package quantus

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lodeminer/lode/kernels/internal/kerneltest"
)

func TestGPUJob(t *testing.T) { kerneltest.Job[gpuJob](t, Quantus) }

func randomState() (s state) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range s {
		s[i] = reduced(random.Uint64())
	}
	return s
}

func TestUnmixedUndoesMix(t *testing.T) {
	s := randomState()
	if s.mix(); s.unmixed() != randomState() {
		t.Errorf("got %x, want %x", s.unmixed(), randomState())
	}
}

// eachForm takes a state through the middle as gpu/tensors.h does, and shows each form to visit.
func eachForm(t *testing.T, s state, visit func(form []slice)) state {
	rest := middleForms()
	evaluate := func(terms []element) (sum element) {
		form := rest[:(len(terms)+sliceTerms-1)/sliceTerms]
		rest = rest[len(form):]
		visit(form)
		for i := range sliceTerms * len(form) {
			term := element(0xbad) // The card leaves an earlier term in place of one that is not yet made.
			if i < len(terms) {
				term = terms[i]
			}
			sum = sum.plus(form[i/sliceTerms][i%sliceTerms].times(term))
		}
		return sum
	}
	terms := append(slices.Clone(s[:]), 1)
	for range partialRounds {
		terms = append(terms, evaluate(terms).seventhPower())
	}
	for i := range s {
		s[i] = evaluate(terms)
	}
	if len(rest) > 0 {
		t.Errorf("%d slices are left over", len(rest))
	}
	return s
}

func TestTheFormsAreThePartialRounds(t *testing.T) {
	want := randomState()
	want.mix()
	for _, constant := range partialConstants {
		want.partialRound(constant)
	}
	for i := range want {
		want[i] = want[i].plus(fullConstants[fullRounds/2][i])
	}
	if got := eachForm(t, randomState(), func([]slice) {}); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

// A card joins two columns' sums in one word, which must hold them whatever the bytes are.
func TestTwoColumnsFitAWord(t *testing.T) {
	eachForm(t, state{}, func(form []slice) {
		var pieces [4]uint64
		for row := range 8 * sliceTerms * len(form) {
			weights := form[row/8/sliceTerms][row/8%sliceTerms].times(1 << (row % 8 * 8))
			for i := range pieces {
				pieces[i] += math.MaxUint8 * uint64(uint16(weights>>(16*i)))
			}
		}
		if slices.Max(pieces[:]) > math.MaxUint32 {
			t.Errorf("a form's pieces can reach %#x", pieces)
		}
	})
}
