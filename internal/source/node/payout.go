package node

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/address/v2/base58"
	"github.com/btcsuite/btcd/address/v2/bech32"

	"github.com/lodeminer/lode/internal/status"
)

// maxScript keeps a coinbase within the room that nodes leave for one.
const maxScript = 200

// An addressInfo is the result of validateaddress.
type addressInfo struct {
	Valid    bool   `json:"isvalid"`
	Error    string `json:"error"`
	Script   string `json:"scriptPubKey"`
	IsScript *bool  `json:"isscript"`
}

// payoutScript returns the script that pays the operator's address. A wrong one
// loses the reward and no node objects, so it fails unless it is sure.
func payoutScript(ctx context.Context, r *rpc) ([]byte, error) {
	address := r.node.Address
	info, err := ask[addressInfo](ctx, r, "validateaddress", address)
	if err != nil {
		return nil, err
	}
	var script []byte
	switch _, _, notBech32 := bech32.Decode(address); {
	case !info.Valid && info.Error != "":
		err = fmt.Errorf("is invalid or of another network, the node says (%q)", r.excerpt([]byte(info.Error)))
	case !info.Valid:
		err = errors.New("is invalid or of another network, the node says")
	case info.Script != "":
		if script, err = hex.DecodeString(info.Script); err != nil {
			err = errors.New("has a script that is not hex, by the node's answer")
		}
	case notBech32 != nil:
		script, err = base58Script(address, r.node.Spec.Name, info.IsScript)
	default:
		// btcd calls the segwit addresses of every network valid.
		chain, failed := chainName(ctx, r)
		if failed != nil {
			return nil, failed
		}
		script, err = segwitScript(address, chain)
	}
	if err == nil {
		err = checkSpendable(script)
	}
	if err != nil {
		return nil, failure(status.NodeAddressRefused, "the address %.100q %w", address, err)
	}
	return script, nil
}

// base58Script decodes an address that the node has called valid. isScript is
// the node's word on its kind, if it gave one.
func base58Script(address, algorithm string, isScript *bool) ([]byte, error) {
	const hashSize, checksumSize = 20, 4
	raw := base58.Decode(address)
	if len(raw) != 1+hashSize+checksumSize {
		return nil, errors.New("is in no format that lode knows, and the node does not give its script")
	}
	payload, checksum := raw[:1+hashSize], raw[1+hashSize:]
	version, digest := payload[0], payload[1:]

	var other error
	for _, c := range coins {
		switch sum := c.checksum(payload); {
		case !bytes.HasPrefix(sum[:], checksum):
		case c.algorithm == algorithm:
			return c.script(version, digest, isScript)
		case slices.Contains(c.keys, version) || slices.Contains(c.scripts, version):
			other = cmp.Or(other, fmt.Errorf("is written like one of %s, which is mined with -a %s", c.name, c.algorithm))
		}
	}
	return nil, cmp.Or(other, errors.New("has a checksum that lode does not know, and the node does not give its script"))
}

func (c coin) script(version byte, digest []byte, isScript *bool) ([]byte, error) {
	key, script := slices.Contains(c.keys, version), slices.Contains(c.scripts, version)
	switch {
	case isScript != nil && (*isScript && key || !*isScript && script):
		return nil, fmt.Errorf("is ambiguous: the node and %s disagree on whether version %d is a key's or a script's", c.name, version)
	case key, isScript != nil && !*isScript:
		return slices.Concat([]byte{opDup, opHash160}, push(digest), []byte{opEqualVerify, opCheckSig}), nil
	case script && !c.statesKind, isScript != nil:
		return slices.Concat([]byte{opHash160}, push(digest), []byte{opEqual}), nil
	}
	return nil, fmt.Errorf("is ambiguous: the node does not say whether version %d is a key's or a script's", version)
}

// segwitScript decodes an address of BIP 173 or 350, which must be of a chain.
func segwitScript(address, chain string) ([]byte, error) {
	prefix, data, encoding, err := bech32.DecodeGeneric(address)
	if err != nil || len(data) == 0 {
		return nil, errors.New("is not a valid segwit address")
	}
	version := data[0]
	program, err := bech32.ConvertBits(data[1:], 5, 8, false)
	switch want, known := segwitPrefixes[chain]; {
	case err != nil, version > 16, len(program) < 2, len(program) > 40, (version == 0) != (encoding == bech32.Version0):
		return nil, errors.New("is not a valid segwit address")
	case !known:
		return nil, fmt.Errorf("may be of another network: lode does not know the node's, %.40q", chain)
	case prefix != want:
		return nil, fmt.Errorf("is of another network: the node is on %s, where addresses begin with %s1", chain, want)
	}
	return append(pushNumber(int64(version)), push(program)...), nil
}

// checkSpendable refuses a script that nobody can spend, or that anybody can:
// a witness program that has no meaning yet.
func checkSpendable(script []byte) error {
	if len(script) == 0 || len(script) > maxScript || script[0] == opReturn {
		return fmt.Errorf("has the script %.40x, which cannot hold a reward", script)
	}
	version, size := script[0], len(script)-2
	isWitness := size >= 2 && int(script[1]) == size && (version == 0 || version >= op1 && version <= op16)
	if defined := version == 0 && (size == 20 || size == 32) || version == op1 && size == 32; isWitness && !defined {
		return errors.New("is a kind of segwit address that does not protect its coins yet")
	}
	return nil
}
