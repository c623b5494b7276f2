package stratum

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/lodeminer/lode/work"
)

// A bound is a target that a hash must be strictly below, as in Ergo, Conflux and
// Quantus. A [work.Target] is the largest hash that counts, and so is one less.

// maxDecimalBound is the number of decimal digits in 2^256.
const maxDecimalBound = 78

// below returns the target of the hashes that are under a bound.
func (f *fields) below(bound *big.Int) work.Target {
	largest := new(big.Int).Sub(bound, big.NewInt(1))
	if f.require(largest.Sign() > 0, "target", "zero, or too low for any hash to meet"); f.err != nil {
		return work.Target{}
	}
	return work.NewTarget(largest)
}

// hexBound reads a bound that may lack its leading zeros.
func (f *fields) hexBound() *big.Int {
	bound := f.boundary()
	return new(big.Int).SetBytes(bound[:])
}

// decimalBound reads decimal digits, with or without quotes.
func (f *fields) decimalBound() *big.Int {
	digits := scalar(f.next("target"))
	f.require(digits != "" && len(digits) <= maxDecimalBound && strings.Trim(digits, "0123456789") == "",
		"target", fmt.Sprintf("not a decimal number of up to %d digits", maxDecimalBound))
	bound := new(big.Int)
	if f.err == nil {
		bound.SetString(digits, 10)
	}
	return bound
}

// wideBound reads a bound of 512 bits, and returns its top half. A hash whose top
// half is below that is below the whole bound.
func (f *fields) wideBound() *big.Int {
	const half = len(work.Target{})
	data := f.bytes("target")
	f.require(len(data) == 2*half, "target", "not 128 hex digits")
	return new(big.Int).SetBytes(data[:min(len(data), half)])
}
