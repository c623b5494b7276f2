package node

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/address/v2/base58"
	"github.com/btcsuite/btcd/address/v2/bech32"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// maxScript keeps a coinbase within the room that nodes leave for a coinbase.
const maxScript = 200

// An addressInfo is the result of validateaddress.
type addressInfo struct {
	Valid    bool   `json:"isvalid"`
	Error    string `json:"error"`
	Script   string `json:"scriptPubKey"`
	IsScript *bool  `json:"isscript"`
}

// payoutScript returns the script that pays the operator's address. A wrong script
// loses the reward and no node objects, so payoutScript fails unless it is sure.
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
		script, err = base58Script(address, r.node.Spec, r.node.Catalog, info.IsScript)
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
func base58Script(address string, spec *kernels.Spec, catalog []*kernels.Spec, isScript *bool) ([]byte, error) {
	const hashSize, checksumSize = 20, 4
	raw := base58.Decode(address)
	if len(raw) != 1+hashSize+checksumSize {
		return nil, errors.New("is in no format that lode knows, and the node does not give its script")
	}
	payload, checksum := raw[:1+hashSize], raw[1+hashSize:]
	version, digest := payload[0], payload[1:]

	fits := func(format work.AddressFormat) bool {
		sum := format.Checksum(payload)
		return bytes.HasPrefix(sum[:], checksum)
	}
	if i := slices.IndexFunc(spec.Rules.Addresses, fits); i >= 0 {
		return hashScript(spec.Rules.Addresses[i], version, digest, isScript)
	}
	for _, other := range catalog {
		for _, format := range other.Rules.Addresses {
			if fits(format) && (slices.Contains(format.Keys, version) || slices.Contains(format.Scripts, version)) {
				return nil, fmt.Errorf("is written like one of %s, which is mined with -a %s", format.Coin, other.Name)
			}
		}
	}
	return nil, errors.New("has a checksum that lode does not know, and the node does not give its script")
}

// hashScript returns the script that pays to the hash of a key or of a script.
func hashScript(format work.AddressFormat, version byte, digest []byte, isScript *bool) ([]byte, error) {
	key, script := slices.Contains(format.Keys, version), slices.Contains(format.Scripts, version)
	switch {
	case isScript != nil && (*isScript && key || !*isScript && script):
		return nil, fmt.Errorf("is ambiguous: the node and %s disagree on whether version %d is a key's or a script's", format.Coin, version)
	case key, isScript != nil && !*isScript:
		return slices.Concat([]byte{opDup, opHash160}, push(digest), []byte{opEqualVerify, opCheckSig}), nil
	case script && !format.StatesKind, isScript != nil:
		return slices.Concat([]byte{opHash160}, push(digest), []byte{opEqual}), nil
	}
	return nil, fmt.Errorf("is ambiguous: the node does not say whether version %d is a key's or a script's", version)
}

// segwitPrefixes gives what a bech32 address begins with on each of Bitcoin's
// networks, by the name that btcd or Core has for the network.
var segwitPrefixes = map[string]string{
	"mainnet": "bc", "main": "bc",
	"testnet3": "tb", "testnet4": "tb", "test": "tb",
	"regtest": "bcrt",
	"simnet":  "sb",
}

// segwitScript decodes an address of BIP 173 or 350, which must be of the named chain.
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
