package node

import (
	"golang.org/x/crypto/sha3"

	"github.com/lodeminer/lode/work"
)

// A coin says how base58 addresses are written, on all its networks. Which of
// those an address belongs to is for the node to say.
type coin struct {
	name, algorithm string
	checksum        func([]byte) [32]byte
	keys, scripts   []byte // the version bytes of the two kinds of address
	// statesKind is whether its nodes always answer with "isscript". A node that
	// does not then serves another coin, which may use one of these script
	// versions for keys, so such an address is refused.
	statesKind bool
}

// coins has its figures from btcd's chaincfg, the src/base58.h of Maxcoin and
// Inkcoin, and Creativecoin's src/chainparams.cpp.
var coins = []coin{
	{name: "Bitcoin", algorithm: "sha256d", checksum: work.DoubleSHA256, keys: []byte{0, 111, 63}, scripts: []byte{5, 196, 123}, statesKind: true},
	{name: "Maxcoin", algorithm: "keccak", checksum: keccak256, keys: []byte{110, 127}, scripts: []byte{112, 130}},
	{name: "Creativecoin", algorithm: "keccakc", checksum: work.DoubleSHA256, keys: []byte{28, 87, 111}, scripts: []byte{5, 35, 196, 95}, statesKind: true},
	{name: "Inkcoin", algorithm: "shavite3", checksum: work.DoubleSHA256, keys: []byte{0, 111}, scripts: []byte{5, 196}},
}

// segwitPrefixes gives what a bech32 address begins with on each of Bitcoin's
// networks, by the name that btcd or Core has for it.
var segwitPrefixes = map[string]string{
	"mainnet": "bc", "main": "bc",
	"testnet3": "tb", "testnet4": "tb", "test": "tb",
	"regtest": "bcrt",
	"simnet":  "sb",
}

func keccak256(data []byte) [32]byte {
	hasher := sha3.NewLegacyKeccak256()
	hasher.Write(data)
	return [32]byte(hasher.Sum(nil))
}
