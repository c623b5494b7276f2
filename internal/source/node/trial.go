package node

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// This file finds at the start the faults that would otherwise show only when a
// block is refused.

// algorithmDepth is how many of the latest blocks may be of other algorithms,
// as on a chain that has several.
const algorithmDepth = 20

// A pastBlock is what getblock says of a header.
type pastBlock struct {
	Version int64   `json:"version"`
	Parent  hash    `json:"previousblockhash"` // absent from the first block
	Root    hash    `json:"merkleroot"`
	Time    uint32  `json:"time"`
	Bits    compact `json:"bits"`
	Nonce   uint32  `json:"nonce"`
}

func (b pastBlock) header() []byte {
	word := func(n uint32) []byte { return binary.LittleEndian.AppendUint32(nil, n) }
	return slices.Concat(word(uint32(b.Version)), b.Parent[:], b.Root[:], word(b.Time), word(uint32(b.Bits)), word(b.Nonce))
}

// proofOfWork hashes a header.
func proofOfWork(spec *kernels.Spec, header []byte) work.Hash {
	message, nonce := append(slices.Clone(header[:headerSize-4]), 0, 0, 0, 0), binary.LittleEndian.Uint32(header[headerSize-4:])
	proof, _ := spec.Define(message, nil, uint64(nonce))
	return proof
}

// checkAlgorithm fails if lode's hash explains none of the chain's latest blocks.
// No proposal checks that. A node that does not describe its blocks is believed.
func checkAlgorithm(ctx context.Context, r *rpc, tip hash) error {
	for id, depth := tip, 0; id != (hash{}) && depth < algorithmDepth; depth++ {
		past, err := ask[pastBlock](ctx, r, "getblock", id.String())
		target, described := past.Bits.target()
		switch {
		case err != nil && !isRefusal(err):
			return err
		case err != nil, !described, past.Root == hash{}:
			return nil
		}
		// A merge-mined block misses the target, but its ID is still its hash.
		if proof := proofOfWork(r.node.Spec, past.header()); target.Accepts(proof) || proof == work.LittleEndianHash(id) {
			return nil
		}
		id = past.Parent
	}
	return failure(status.PoolWrongAlgorithm, "the node's chain is not mined with %s", r.node.Spec.Name)
}

// outdatedProposal lists the answers to a proposal whose parent is no longer the tip.
var outdatedProposal = []string{"inconclusive-not-best-prevblk", "bad-prevblk", "stale-prevblk"}

// propose has the node check all of a block but its proof of work. It reports
// false if the tip has moved, so that nothing was checked.
func (s *session) propose(ctx context.Context, c *candidate) (checked bool, _ error) {
	answer, err := s.rpc.call(ctx, s.config.FirstJobTimeout, "getblocktemplate",
		templateRequest{Mode: "proposal", Rules: requestRules, Data: hex.EncodeToString(c.block(0, 0))})
	switch reason := s.rpc.reason(answer); {
	case isRefusal(err, invalidParameter): // it cannot check one after all
		return true, nil
	case isRefusal(err):
		return false, failure(status.NodeTemplateRefused, "a trial block failed: %w", err)
	case err != nil:
		return false, err
	case reason == "":
		return true, nil
	case slices.Contains(outdatedProposal, reason):
		return false, nil
	default:
		return false, failure(status.NodeTemplateRefused, "the node refuses a trial block from its template, saying %q", reason)
	}
}
