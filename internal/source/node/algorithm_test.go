package node

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/kernels/shavite"
	"github.com/lodeminer/lode/work"
)

func TestTheChainMustHaveTheAlgorithm(t *testing.T) {
	specs := []*kernels.Spec{sha256d.SHA256d, keccak.Keccak, shavite.SHAvite3}
	for _, chain := range specs {
		first := chain.Known()
		word := func(at int) uint32 { return binary.LittleEndian.Uint32(first.Message[at:]) }
		described := fmt.Sprintf(`{"version":%d,"merkleroot":"%s","time":%d,"bits":"%08x","nonce":%d}`,
			word(0), hash(first.Message[36:68]), word(68), word(72), first.Nonce)
		for _, mined := range specs {
			withRig(t, knots, func(r *rig, n *standIn) {
				r.settings.Spec, n.extra = mined, object{"capabilities": nil}
				r.intercept("getblock", result(described))
				if r.start(); mined == chain {
					r.wantHealthy()
				} else {
					r.wantRefusal(status.PoolWrongAlgorithm, "not mined with "+mined.Name)
				}
			})
		}
	}
}

// DigiByte's versions, and those of a merge-mined chain.
const (
	scryptVersion = 0x20000002
	sha256Version = 0x20000202
	skeinVersion  = 0x20000602
	mergedVersion = 0x00010104
)

// A pastKind describes a past block, whose ID is always its sha256d.
type pastKind struct {
	version int64
	meets   bool // its sha256d meets its target
	more    object
}

func solve(h header, meets bool) (header, hash) {
	target, _ := h.Bits.target()
	for ; ; h.Nonce++ {
		if proof := proofOfWork(sha256d.SHA256d, h.bytes()); target.Accepts(proof) == meets {
			return h, hash(work.LittleEndianHash(proof))
		}
	}
}

func describe(h header) object {
	return object{"version": h.Version, "previousblockhash": h.Parent.String(), "merkleroot": h.Root.String(), "time": h.Time, "bits": easyBits, "nonce": h.Nonce}
}

// givePast makes the stand-in's chain of such blocks, the oldest first.
func (n *standIn) givePast(kinds []pastKind) {
	n.past, n.chain = map[string]object{}, nil
	var parent hash
	for _, kind := range kinds {
		h, id := solve(header{Version: kind.version, Parent: parent, Root: hash{1}, Bits: 0x2000ffff}, kind.meets)
		n.past[id.String()], n.chain, parent = describe(h), append(n.chain, id), id
		maps.Copy(n.past[id.String()], kind.more)
	}
}

func TestOnlyATemplateForTheAlgorithmIsMined(t *testing.T) {
	sha, scrypt, skein := pastKind{version: sha256Version, meets: true}, pastKind{version: scryptVersion}, pastKind{version: skeinVersion}
	rolled, lucky := pastKind{version: sha256Version | 0x1234<<13, meets: true}, pastKind{version: scryptVersion, meets: true}
	mixed := []pastKind{scrypt, rolled, skein, scrypt, sha}
	merged := func(meets bool, form func(header) any) []pastKind {
		other, _ := solve(header{Root: hash{2}, Bits: 0x2000ffff}, meets)
		return slices.Repeat([]pastKind{{version: mergedVersion, more: object{"auxpow": object{"parentblock": form(other)}}}}, 3)
	}
	inHex, asObject := func(h header) any { return hex.EncodeToString(h.bytes()) }, func(h header) any { return describe(h) }
	asks := map[string]object{"sha256d": {"version": sha256Version}}
	scryptByName := object{"version": scryptVersion, "pow_algo": "scrypt"}

	for name, c := range map[string]struct {
		past       []pastKind
		template   object
		algorithms map[string]object
		mines      int64 // the version, or 0 for a refusal
	}{
		"asked for":                     {mixed, object{"version": scryptVersion}, asks, sha256Version},
		"asked for, and named":          {mixed, scryptByName, map[string]object{"sha256d": {"version": sha256Version, "pow_algo": "sha256d"}}, sha256Version},
		"asked for, with no such block": {[]pastKind{scrypt, skein}, object{"version": scryptVersion}, asks, sha256Version},
		"asked for, with no other":      {[]pastKind{sha, sha}, object{"version": scryptVersion}, asks, sha256Version},
		"the default":                   {mixed, object{"version": sha256Version}, nil, sha256Version},
		"the default, with a vote":      {mixed, object{"version": sha256Version | 1<<5}, nil, sha256Version | 1<<5},
		"beside proof of stake":         {append([]pastKind{sha, sha, sha, sha}, pastKind{version: sha256Version}), object{"version": sha256Version}, nil, sha256Version},
		"merge-mined":                   {merged(true, inHex), object{"version": 0x10004}, nil, 0x10004},
		"merge-mined, in detail":        {merged(true, asObject), object{"version": 0x10004}, nil, 0x10004},
		"merge-mined, with no proof":    {[]pastKind{{version: mergedVersion}}, object{"version": 0x10004}, nil, 0x10004},

		"a node that cannot be asked":     {mixed, object{"version": scryptVersion}, nil, 0},
		"a node that ignores the name":    {mixed, object{"version": scryptVersion}, map[string]object{}, 0},
		"a node that names another":       {[]pastKind{sha, sha}, scryptByName, map[string]object{}, 0},
		"IDs that are sha256d":            {[]pastKind{scrypt, scrypt}, object{"version": scryptVersion}, nil, 0},
		"a test chain with a lucky block": {[]pastKind{scrypt, lucky, lucky}, object{"version": scryptVersion}, nil, 0},
		"merge-mined with scrypt":         {merged(false, inHex), object{"version": 0x10004}, nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, knots, func(r *rig, n *standIn) {
				n.givePast(c.past)
				n.extra, n.algorithms = c.template, c.algorithms
				if r.start(); c.mines == 0 {
					r.wantRefusal(status.PoolWrongAlgorithm, "not mined with sha256d")
					return
				}
				for range 2 { // the second template comes by a long poll
					if got := r.currentJob().Space.(*candidate).version; int64(got) != c.mines {
						t.Errorf("it mines version %x, want %x", got, c.mines)
					}
					r.find(r.currentJob())
					wait(time.Second)
				}
				r.wantBlocks(counts{found: 2, accepted: 2})
			})
		})
	}
}
