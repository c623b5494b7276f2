package quantus

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/internal/kerneltest"
	"github.com/lodeminer/lode/work"
)

func TestCPU(t *testing.T) { kerneltest.CPU(t, Quantus) }

func TestFieldAgreesWithBigNumbers(t *testing.T) {
	values := []element{0, 1, 2, wrap, wrap + 1, wrap + 2, 1 << 63, prime - 1 - wrap, prime - 2, prime - 1}
	for random := rand.New(rand.NewPCG(1, 2)); len(values) < 60; {
		values = append(values, reduced(random.Uint64()))
	}
	wide := func(a element) *big.Int { return new(big.Int).SetUint64(uint64(a)) }
	for _, a := range values {
		for _, b := range values {
			for name, c := range map[string]struct {
				got  element
				want func(z, x, y *big.Int) *big.Int
			}{"+": {a.plus(b), (*big.Int).Add}, "-": {a.minus(b), (*big.Int).Sub}, "*": {a.times(b), (*big.Int).Mul}} {
				if want := c.want(new(big.Int), wide(a), wide(b)); want.Mod(want, wide(prime)).Cmp(wide(c.got)) != 0 {
					t.Fatalf("%#x %s %#x = %#x, want %#x", a, name, b, c.got, want)
				}
			}
		}
	}
}

func TestTheLineChangesTwoElementsToItsEnd(t *testing.T) {
	mixed := func(steps uint64) (s state) {
		s.add(blockAt(nonceLayout.Tail, 0).along(steps))
		s.mix()
		return s
	}
	for _, steps := range []uint64{1, nonceLayout.Steps - 1} {
		want := mixed(0)
		want[0], want[4] = want[0].plus(element(35*steps)), want[4].minus(element(35*steps))
		if got := mixed(steps); got != want {
			t.Errorf("after %d steps: got %x, want %x", steps, got, want)
		}
	}
}

// A hexElement is an element as the vectors write it.
type hexElement element

func (e *hexElement) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 16, 64)
	*e = hexElement(reduced(n))
	return err
}

type vector struct {
	ID, Kind, Difficulty                                    string
	Full, Partial, Diagonal, Input, Output, Midstate, Third []hexElement
	Header                                                  testenv.Hex `json:"header_hash"`
	Nonce, Hash, Target, Start                              testenv.Hex
	Count                                                   uint64
	Nonces                                                  []testenv.Hex
}

func elements(list []hexElement) (all []element) {
	for _, e := range list {
		all = append(all, element(e))
	}
	return all
}

func expect(t *testing.T, what string, got []element, want []hexElement) {
	t.Helper()
	if !slices.Equal(got, elements(want)) {
		t.Errorf("%s: got %x, want %x", what, got, want)
	}
}

func TestVectors(t *testing.T) {
	checks := map[string]func(*testing.T, vector){
		"constants": checkConstants, "permutation": checkPermutation, "target": checkTarget,
		"seal": checkSeal, "seal_scan": checkCountedScan, "line_scan": checkLineScan,
	}
	for _, v := range testenv.Vectors[vector](t, "quantus") {
		t.Run(v.ID, func(t *testing.T) { checks[v.Kind](t, v) })
	}
}

func checkConstants(t *testing.T, v vector) {
	for round := range fullConstants {
		expect(t, "a full round", fullConstants[round][:], v.Full[width*round:][:width])
	}
	expect(t, "the partial rounds", partialConstants[:], v.Partial)
	expect(t, "the diagonal", diagonal[:], v.Diagonal)
}

func checkPermutation(t *testing.T, v vector) {
	s := state(elements(v.Input))
	s.permute()
	expect(t, "the output", s[:], v.Output)
}

// checkTarget shows that the top half of a target is enough to tell its difficulty.
func checkTarget(t *testing.T, v vector) {
	want, _ := strconv.ParseFloat(v.Difficulty, 64)
	if got := work.Target(v.Target).Hashes(); math.Abs(got-want) > 1e-3 {
		t.Errorf("a share takes %f hashes, want %s", got, v.Difficulty)
	}
}

func checkSeal(t *testing.T, v vector) {
	message := slices.Concat(v.Header, v.Nonce)
	middle := midstate(message)
	third := middle.absorb(blockAt(message, tailAt))
	expect(t, "the midstate", middle[:], v.Midstate)
	expect(t, "the third state", third[:], v.Third)

	top, nonce := define(message, nil, 0)
	last := third.absorb(padding)
	last.permute()
	if rest := last.squeeze(); !bytes.Equal(slices.Concat(top[:], rest[:]), v.Hash) || !bytes.Equal(nonce, v.Nonce) {
		t.Errorf("nonce %x has the hash %v%v", nonce, top, rest)
	}
}

func checkCountedScan(t *testing.T, v vector) {
	var found []testenv.Hex
	for n, i := new(big.Int).SetBytes(v.Start), uint64(0); i < v.Count; n, i = n.Add(n, big.NewInt(1)), i+1 {
		hash, nonce := define(slices.Concat(v.Header, n.FillBytes(make([]byte, nonceLayout.Size()))), nil, 0)
		if work.Target(v.Target).Accepts(hash) {
			found = append(found, nonce)
		}
	}
	expectNonces(t, found, v.Nonces)
}

func checkLineScan(t *testing.T, v vector) {
	var found []testenv.Hex
	message, scanner := slices.Concat(v.Header, v.Start), plainKernel.New()
	scanner.Load(kernels.Puzzle{Message: message, Limit: work.Target(v.Target).Top()}, nil)
	for _, steps := range scanner.Scan(0, v.Count, nil) {
		_, nonce := define(message, nil, steps)
		found = append(found, nonce)
	}
	expectNonces(t, found, v.Nonces)
}

func expectNonces(t *testing.T, got, want []testenv.Hex) {
	t.Helper()
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("found %x, want %x", got, want)
	}
}

func BenchmarkCPU(b *testing.B) {
	kerneltest.Benchmark(b, Quantus, "definition", func(message []byte) { define(message, nil, 0) })
}
