package node

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// This file makes sure that a node's templates are for lode's algorithm, which
// no proposal checks. A block's ID proves nothing, since most chains take it
// from sha256d whatever their proof of work. A chain of several algorithms, such
// as DigiByte's, marks each block's in its version, and takes the name of one
// as a second parameter of getblocktemplate.

const (
	// algorithmDepth is how many of the latest blocks are compared with a template.
	algorithmDepth = 50
	// enoughLuck is the work that past blocks must show before chance is ruled
	// out. On a test chain, half of all hashes meet the target.
	enoughLuck = 1 << 24

	mergeMinedBit = 1 << 8     // of a version
	rolledBits    = 0x1fffe000 // miners use these bits of a version as a nonce (BIP 320)
)

// A header is what getblock says of a block's header.
type header struct {
	Version int64   `json:"version"`
	Parent  hash    `json:"previousblockhash"` // absent from the first block
	Root    hash    `json:"merkleroot"`
	Time    uint32  `json:"time"`
	Bits    compact `json:"bits"`
	Nonce   uint32  `json:"nonce"`
}

func (h header) bytes() []byte {
	word := func(n uint32) []byte { return binary.LittleEndian.AppendUint32(nil, n) }
	return slices.Concat(word(uint32(h.Version)), h.Parent[:], h.Root[:], word(h.Time), word(uint32(h.Bits)), word(h.Nonce))
}

// A pastBlock is what getblock says of a block.
type pastBlock struct {
	header
	Algorithm string  `json:"pow_algo"`
	AuxPoW    *auxPoW `json:"auxpow"`
}

// An auxPoW is the proof of a merge-mined block: a header of another chain.
type auxPoW struct {
	Header jsontext.Value `json:"parentblock"` // in hex, or as an object
}

// header returns nil if the node does not give it in a known form.
func (a *auxPoW) header() []byte {
	var text string
	var fields header
	switch {
	case a == nil:
	case json.Unmarshal(a.Header, &fields, lenient) == nil && fields.Root != hash{}:
		return fields.bytes()
	case json.Unmarshal(a.Header, &text, lenient) == nil && len(text) == 2*headerSize:
		if data, err := hex.DecodeString(text); err == nil {
			return data
		}
	}
	return nil
}

// proofOfWork hashes a header.
func proofOfWork(spec *kernels.Spec, header []byte) work.Hash {
	message, nonce := append(slices.Clone(header[:headerSize-4]), 0, 0, 0, 0), binary.LittleEndian.Uint32(header[headerSize-4:])
	proof, _ := spec.Define(message, nil, uint64(nonce))
	return proof
}

// isNamed reports whether a node's name for an algorithm, such as sha256, stands for lode's.
func isNamed(spec *kernels.Spec, name string) bool {
	return name != "" && strings.HasPrefix(spec.Name, strings.ToLower(name))
}

// minedWith reports whether an algorithm explains the block with some ID.
func (b pastBlock) minedWith(spec *kernels.Spec, id hash, target work.Target) bool {
	proof := proofOfWork(spec, b.bytes())
	switch other := b.AuxPoW.header(); {
	case b.Algorithm != "":
		return isNamed(spec, b.Algorithm)
	case other != nil:
		return target.Accepts(proofOfWork(spec, other))
	case b.AuxPoW != nil, b.Version&mergeMinedBit != 0: // the proof is not given, so the ID is all that there is
		return target.Accepts(proof) || proof == work.LittleEndianHash(id)
	}
	return target.Accepts(proof)
}

// A likeness is how a template compares with its chain's latest blocks.
type likeness int

const (
	foreign   likeness = iota // it is as close to a block of another algorithm as to any of lode's
	plausible                 // it is closest to one of lode's algorithm
	certain                   // it has the version of blocks of that algorithm, or the node describes none
)

// compareWithPast goes by how many bits of their versions differ.
func compareWithPast(ctx context.Context, r *rpc, t *template) (likeness, error) {
	nearest, luck := map[bool]int{true: math.MaxInt, false: math.MaxInt}, 1.0 // by whether lode's algorithm explains the block
	for id, depth := t.parent, 0; id != (hash{}) && depth < algorithmDepth && luck < enoughLuck; depth++ {
		past, err := ask[pastBlock](ctx, r, "getblock", id.String())
		if err != nil && !isRefusal(err) {
			return foreign, err
		}
		target, described := past.Bits.target()
		if err != nil || !described || past.Root == (hash{}) {
			if depth == 0 {
				return certain, nil
			}
			break // a pruned node has no older blocks
		}
		ours := past.minedWith(r.node.Spec, id, target)
		distance := bits.OnesCount32((uint32(past.Version) ^ t.version) &^ (rolledBits | mergeMinedBit))
		if nearest[ours] = min(nearest[ours], distance); ours && distance == 0 {
			luck *= target.Hashes()
		}
		id = past.Parent
	}
	switch {
	case luck >= enoughLuck: // any other block of that version is of proof of stake
		return certain, nil
	case nearest[true] >= nearest[false]:
		return foreign, nil
	case nearest[true] > 0:
		return plausible, nil
	}
	return certain, nil
}

// chooseAlgorithm returns a template for lode's algorithm, given the node's
// default one. If the node gives that only when asked, the session goes on asking.
func (s *session) chooseAlgorithm(ctx context.Context, usual fetchResult) fetchResult {
	spec, like := s.node.Spec, foreign
	switch {
	case isNamed(spec, usual.algorithm):
		like = certain
	case usual.algorithm == "":
		var err error
		if like, err = compareWithPast(ctx, s.rpc, usual.template); err != nil {
			return fetchResult{err: err}
		}
	}
	if like == certain {
		return usual
	}
	// A node of one algorithm refuses the parameter, or ignores it.
	asked := s.rpc.fetch(ctx, spec.Name, "")
	if asked.err == nil && (isNamed(spec, asked.algorithm) || asked.algorithm == "" && asked.parent == usual.parent && asked.version != usual.version) {
		s.algorithm = spec.Name
		return asked
	}
	switch {
	case hasCode(asked.err, status.PoolSilent), hasCode(asked.err, status.NodeNotReady):
		return asked
	case like == foreign:
		return fetchResult{err: wrongAlgorithm(spec)}
	}
	return usual
}

func wrongAlgorithm(spec *kernels.Spec) error {
	return failure(status.PoolWrongAlgorithm, "the node's template is for a block that is not mined with %s", spec.Name)
}
