package stratum

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lodeminer/lode/work"
)

// Limits on the parts of a message, each far above what pools send.
const (
	maxID       = 256 // bytes of a job's id, a call's or a worker's
	maxBranches = 1024
)

// decimalPattern keeps an exponent from asking for a number of any size.
var decimalPattern = regexp.MustCompile(`^[0-9.]{1,1000}([eE][+-]?[0-9]{1,4})?$`)

// fields reads a list of parameters in order. The first error is kept, so a
// caller reads them all, checks err once, and only then changes anything.
type fields struct {
	rest []json.RawMessage
	err  error
}

func readFields(list json.RawMessage) *fields {
	f := new(fields)
	if json.Unmarshal(list, &f.rest) != nil {
		f.err = errors.New("it has no list of values")
	}
	return f
}

// from makes a single value the next field, and keeps the error.
func (f *fields) from(value json.RawMessage) *fields {
	f.rest = []json.RawMessage{value}
	return f
}

func (f *fields) require(ok bool, name, what string) {
	if !ok && f.err == nil {
		f.err = fmt.Errorf("its %s is %s", name, what)
	}
}

func (f *fields) more() bool { return len(f.rest) > 0 }

func (f *fields) next(name string) (value json.RawMessage) {
	if f.require(f.more(), name, "missing"); f.more() {
		value, f.rest = f.rest[0], f.rest[1:]
	}
	return value
}

func (f *fields) text(name string) (text string) {
	value := f.next(name)
	f.require(!isNull(value) && json.Unmarshal(value, &text) == nil, name, "not a string")
	return text
}

func (f *fields) jobID() string {
	id := f.text("job id")
	f.require(len(id) <= maxID, "job id", "too long")
	return id
}

// digits reads hex digits, of which there may be an odd number.
func (f *fields) digits(name string) string {
	digits := strings.TrimPrefix(strings.ToLower(f.text(name)), "0x")
	f.require(strings.Trim(digits, "0123456789abcdef") == "", name, "not hex")
	return digits
}

func (f *fields) bytes(name string) []byte {
	data, err := hex.DecodeString(f.digits(name))
	f.require(err == nil, name, "an odd number of hex digits")
	return data
}

func (f *fields) hash(name string) (hash [32]byte) {
	data := f.bytes(name)
	f.require(len(data) == len(hash), name, "not 64 hex digits")
	copy(hash[:], data)
	return hash
}

func (f *fields) word(name string) uint32 {
	var word [4]byte
	data := f.bytes(name)
	f.require(len(data) == len(word), name, "not 8 hex digits")
	copy(word[:], data)
	return binary.BigEndian.Uint32(word[:])
}

func (f *fields) hexNumber(name string) uint64 {
	n, err := strconv.ParseUint(f.digits(name), 16, 64)
	f.require(err == nil, name, "not a 64-bit number")
	return n
}

func (f *fields) integer(name string, limit int) int {
	n, err := strconv.Atoi(scalar(f.next(name)))
	f.require(err == nil && n >= 0 && n <= limit, name, fmt.Sprintf("not a number from 0 to %d", limit))
	return n
}

// boundary reads a target that may lack its leading zeros.
func (f *fields) boundary() work.Target {
	digits := f.digits("target")
	var target work.Target
	if padding := 2*len(target) - len(digits); padding >= 0 {
		_, _ = hex.Decode(target[:], []byte(strings.Repeat("0", padding)+digits)) // digits has checked them
	}
	f.require(target != work.Target{}, "target", "zero or longer than 256 bits")
	return target
}

// difficulty reads a positive decimal exactly.
func (f *fields) difficulty() *big.Rat {
	text := scalar(f.next("difficulty"))
	if decimalPattern.MatchString(text) {
		if d, ok := new(big.Rat).SetString(text); ok && d.Sign() > 0 {
			return d
		}
	}
	f.require(false, "difficulty", "not a positive number")
	return big.NewRat(1, 1)
}

func (f *fields) branches() [][32]byte {
	value := f.next("merkle path")
	list := readFields(value)
	f.require(list.err == nil && !isNull(value), "merkle path", "not a list")
	f.require(len(list.rest) <= maxBranches, "merkle path", fmt.Sprintf("longer than %d branches", maxBranches))
	var branches [][32]byte
	for f.err == nil && list.more() {
		branches = append(branches, list.hash("merkle branch"))
		f.err = list.err
	}
	return branches
}

// lastFlag finds a job's clean flag among whatever else a pool has added.
func (f *fields) lastFlag() (value, found bool) {
	for _, field := range slices.Backward(f.rest) {
		if text := string(field); text == "true" || text == "false" {
			return text == "true", true
		}
	}
	return false, false
}

func (f *fields) clean() bool {
	clean, found := f.lastFlag()
	f.require(found, "clean flag", "not true or false")
	return clean
}
