package stratum

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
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

// maxCompactTarget is more digits than a compact target has, and fewer than a whole target has.
const maxCompactTarget = 32

// decimalPattern keeps an exponent from asking for a number of any size.
var decimalPattern = regexp.MustCompile(`^[0-9.]{1,1000}([eE][+-]?[0-9]{1,4})?$`)

// fields reads a list of parameters in order. The first error is kept, so a
// caller reads them all, checks err once, and only then changes anything.
type fields struct {
	rest []json.RawMessage
	err  error
	call *message // the call whose params these are, if any
}

func readFields(list json.RawMessage) *fields {
	f := new(fields)
	if json.Unmarshal(list, &f.rest) != nil {
		f.err = errors.New("it has no list of values")
	}
	return f
}

// from makes a single value the next field, and keeps the error. A nil value is missing.
func (f *fields) from(value json.RawMessage) *fields {
	if f.rest = nil; value != nil {
		f.rest = []json.RawMessage{value}
	}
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

// orEmpty lets the next field be null where that can only mean an empty string.
func (f *fields) orEmpty() *fields {
	if f.more() && isNull(f.rest[0]) {
		f.rest[0] = json.RawMessage(`""`)
	}
	return f
}

// skipEmpty passes over the next field if it is null or "", and reports whether it did.
func (f *fields) skipEmpty() bool {
	empty := f.more() && isEmpty(f.rest[0])
	if empty {
		f.rest = f.rest[1:]
	}
	return empty
}

// A jobID is a pool's name for a job, which must go back as the type it came in.
type jobID struct {
	text    string
	numeric bool
}

func (f *fields) jobID() (id jobID) {
	if id.numeric = f.more() && isNumber(f.rest[0]); id.numeric {
		id.text = string(f.next("job id"))
	} else {
		id.text = f.text("job id")
	}
	f.require(len(id.text) <= maxID, "job id", "too long")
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

// hexNumber reads hex digits in a string, or else a JSON number, which is decimal.
func (f *fields) hexNumber(name string) (n uint64) {
	var err error
	if f.more() && isNumber(f.rest[0]) {
		n, err = strconv.ParseUint(string(f.next(name)), 10, 64)
	} else {
		n, err = strconv.ParseUint(f.digits(name), 16, 64)
	}
	f.require(err == nil, name, "not a 64-bit number")
	return n
}

// height reads a JSON number, or hex with its 0x. Other digits in quotes could be decimal
// or hex, so they count only if the caller knows them to be decimal.
func (f *fields) height(quotedIsDecimal bool) uint64 {
	if f.more() && strings.HasPrefix(strings.ToLower(scalar(f.rest[0])), "0x") {
		return f.hexNumber("height")
	}
	value := f.next("height")
	text := scalar(value)
	f.require(isNumber(value) || quotedIsDecimal, "height", "not a JSON number of 0 or more")
	height, err := strconv.ParseFloat(text, 64)
	f.require(decimalPattern.MatchString(text) && err == nil && height == math.Trunc(height) && height <= math.MaxUint32,
		"height", fmt.Sprintf("not a whole number up to %d", uint32(math.MaxUint32)))
	if f.err != nil {
		return 0
	}
	return uint64(height)
}

func (f *fields) integer(name string, limit int) int {
	n, ok := wholeNumber(f.next(name))
	f.require(ok && n >= 0 && n <= limit, name, fmt.Sprintf("not a number from 0 to %d", limit))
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

// fullTarget is boundary for a place where the pools of other coins send compact
// targets, in another byte order.
func (f *fields) fullTarget() work.Target {
	f.require(!f.more() || len(scalar(f.rest[0])) > maxCompactTarget, "target", "too short")
	return f.boundary()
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
	if isEmpty(value) {
		return nil // a block with no transaction but the coinbase
	}
	list := readFields(value)
	f.require(list.err == nil, "merkle path", "not a list")
	f.require(len(list.rest) <= maxBranches, "merkle path", fmt.Sprintf("longer than %d branches", maxBranches))
	var branches [][32]byte
	for f.err == nil && list.more() {
		branches = append(branches, list.hash("merkle branch"))
		f.err = list.err
	}
	return branches
}

// flag reads a boolean, which may be written as a number or a string.
func flag(value json.RawMessage) (set, ok bool) {
	text := strings.ToLower(scalar(value))
	set = text == "true" || text == "1"
	return set, set || text == "false" || text == "0"
}

// cleanFlag finds a job's clean flag among whatever else a pool has added.
// The last JSON boolean wins; other spellings count only if they agree.
func (f *fields) cleanFlag() (clean, found bool) {
	var yes, no bool
	for _, field := range slices.Backward(f.rest) {
		set, ok := flag(field)
		if text := string(field); text == "true" || text == "false" {
			return set, true
		}
		yes, no = yes || set, no || ok && !set
	}
	return yes && !no, yes != no
}

// clean reads the flag that ends a job, and gives ifAbsent if the job ends
// without one. Anything else in its place may be a field of another protocol.
func (f *fields) clean(ifAbsent bool) bool {
	if !slices.ContainsFunc(f.rest, func(field json.RawMessage) bool { return !isEmpty(field) }) {
		return ifAbsent
	}
	clean, found := f.cleanFlag()
	f.require(found, "clean flag", "not true or false")
	return clean
}
