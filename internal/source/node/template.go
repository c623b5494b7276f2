package node

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/lodeminer/lode/work"
)

// maxFields bounds all of a template but its transactions, in bytes.
const maxFields = 1 << 20

// A template is a node's plan for the next block. It never changes.
type template struct {
	height  int64
	parent  hash
	version uint32
	time    uint32
	bits    uint32
	target  work.Target
	reward  int64 // the subsidy and the fees
	transactions

	commitment      *hash // to the witnesses; nil if the block needs none
	coinbaseWitness bool

	algorithm  string // empty unless the node names one
	longPollID string // empty if the node has no long polls
	proposals  bool   // the node can check a block that has no proof of work
}

// A hash is in the byte order of a block, the reverse of that in which nodes
// write it.
type hash [32]byte

func (h hash) String() string { return work.LittleEndianHash(h).String() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *hash) UnmarshalText(text []byte) error {
	err := decodeHex(h[:], text)
	slices.Reverse(h[:])
	return err
}

// compact is the 32-bit form of a target, which a header holds as its bits.
type compact uint32

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *compact) UnmarshalText(text []byte) error {
	var word [4]byte
	err := decodeHex(word[:], text)
	*c = compact(binary.BigEndian.Uint32(word[:]))
	return err
}

// target reports false for a target that is negative, zero or too large.
func (c compact) target() (work.Target, bool) {
	const signBit = 1 << 23
	n := big.NewInt(int64(c % signBit))
	n.Lsh(n, 8*uint(c>>24)).Rsh(n, 24)
	return work.NewTarget(n), c&signBit == 0 && n.Sign() > 0 && n.BitLen() <= 256
}

func decodeHex(to, text []byte) error {
	if len(text) != 2*len(to) {
		return fmt.Errorf("it must have %d hex digits", 2*len(to))
	}
	_, err := hex.Decode(to, text)
	return err
}

// readTemplate reads the result of getblocktemplate. Its errors go on from
// the words "the template".
func readTemplate(decoder *jsontext.Decoder) (*template, error) {
	t := new(template)
	f, err := t.split(decoder)
	if err != nil {
		return nil, err
	}
	var rules, capabilities []string
	f.optional("rules", &rules)
	f.optional("capabilities", &capabilities)
	f.optional("pow_algo", &t.algorithm)
	f.optional("longpollid", &t.longPollID)
	t.proposals = slices.Contains(capabilities, "proposal")
	if err := cmp.Or(checkRules(rules), checkPayees(f.values)); err != nil {
		return nil, err
	}
	t.readHeader(f)
	t.readTarget(f)
	t.readCommitment(f, rules)
	if f.err != nil {
		return nil, f.err
	}
	return t, nil
}

// split decodes the transactions, which are nearly all of a template, and
// returns the other fields.
func (t *template) split(decoder *jsontext.Decoder) (*fields, error) {
	f := &fields{values: make(map[string]jsontext.Value)}
	if token, _ := decoder.ReadToken(); token.Kind() != '{' {
		return nil, errors.New("is not a JSON object")
	}
	listed := false
	for size := 0; decoder.PeekKind() != '}'; {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, errNotJSON
		}
		name := token.String()
		if name == "transactions" {
			if t.transactions, err = readTransactions(decoder); err != nil {
				return nil, err
			}
			listed = true
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, errNotJSON
		}
		if size += len(name) + len(value); size > maxFields {
			return nil, fmt.Errorf("has more than %d MiB besides its transactions", maxFields>>20)
		}
		f.values[name] = value.Clone()
	}
	if !listed {
		return nil, errors.New(`has no "transactions"`)
	}
	_, err := decoder.ReadToken()
	return f, err
}

var errNotJSON = errors.New("is not valid JSON")

func (t *template) readHeader(f *fields) {
	f.required("previousblockhash", &t.parent)
	t.height = f.number("height", 1, math.MaxInt32)
	t.version = uint32(f.number("version", math.MinInt32, math.MaxUint32))
	t.reward = f.number("coinbasevalue", 0, math.MaxInt64)
	t.time = uint32(f.number("curtime", 1, math.MaxUint32))
	if f.has("mintime") {
		t.time = max(t.time, uint32(f.number("mintime", 0, math.MaxUint32)))
	}
}

// readTarget lets a server ask for better hashes than the bits do. It never allows
// worse hashes, which would not be blocks.
func (t *template) readTarget(f *fields) {
	var bits compact
	f.required("bits", &bits)
	limit, valid := bits.target()
	if t.bits, t.target = uint32(bits), limit; !valid {
		f.fail(`has "bits" of %08x, which is no target`, t.bits)
	}
	var stated hash
	if f.optional("target", &stated) {
		t.target = work.Target(work.LittleEndianHash(stated))
		if stated == (hash{}) || !limit.Accepts(work.Hash(t.target)) {
			f.fail(`has a "target" that does not fit its "bits"`)
		}
	}
}

func (t *template) readCommitment(f *fields, rules []string) {
	var stated string
	f.optional("default_witness_commitment", &stated)
	hasWitnesses := !slices.Equal(t.ids, t.witnessIDs)
	if stated == "" && !hasWitnesses {
		return
	}
	t.commitment = new(t.witnessCommitment())
	// Core gives the whole script, and btcd the hash alone.
	given, err := hex.DecodeString(stated)
	if stated != "" && (err != nil || !bytes.Equal(bytes.TrimPrefix(given, commitmentPrefix), t.commitment[:])) {
		f.fail(`has a "default_witness_commitment" that is not that of its transactions`)
	}
	// Core 0.14, and so Creativecoin, gives a commitment before segwit is active,
	// and then refuses a witness. The template's rules say whether segwit is active,
	// but btcd gives no rules.
	t.coinbaseWitness = hasWitnesses || rules == nil || slices.Contains(rules, "segwit") || slices.Contains(rules, "!segwit")
}

// fields holds a template's fields, and the first fault that was found in them.
type fields struct {
	values map[string]jsontext.Value
	err    error
}

func (f *fields) fail(format string, args ...any) {
	f.err = cmp.Or(f.err, fmt.Errorf(format, args...))
}

func (f *fields) has(name string) bool { return f.values[name] != nil && f.values[name].Kind() != 'n' }

// optional decodes a field, and reports whether there is one.
func (f *fields) optional(name string, to any) bool {
	if f.has(name) && json.Unmarshal(f.values[name], to, lenient) != nil {
		f.fail("has an invalid %q: %.80q", name, f.values[name].String())
	}
	return f.has(name)
}

func (f *fields) required(name string, to any) {
	if !f.optional(name, to) {
		f.fail("has no %q", name)
	}
}

func (f *fields) number(name string, least, most int64) (n int64) {
	if f.required(name, &n); n < least || n > most {
		f.fail("has a %q of %d, which is out of range", name, n)
	}
	return n
}
