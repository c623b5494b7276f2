package progpow

// A variant is all that sets one coin's ProgPoW apart.
type variant struct {
	name      string
	factor    float64 // as in work.Rules
	ethProxy  bool    // whether its pools commonly speak eth-proxy
	knownHash string

	periodLength, epochLength uint64 // in blocks
	pinnedFrom                uint64 // if not 0, the height from which every block is in pinnedEpoch
	pinnedEpoch               int
	firstDatasetBytes         uint64
	quadrupledFrom            int // if not 0, the epoch from which sizes are those of 4 times the epoch
	parents                   int // of an item

	registers, lookups, operations int    // in a program
	operationOffset                uint32 // added to each draw of an operation

	// The words that fill up the state of the first Keccak and of the last.
	firstPadding [15]uint32
	lastPadding  [9]uint32
	// shortSeed is the first design, in which the seed is a big-endian 64-bit
	// number and the last Keccak takes the header hash again.
	shortSeed bool
}

// Ravencoin's target at difficulty 1 starts with ff00 where Bitcoin's has ffff.
const ravencoinFactor = 0xff00 / float64(0xffff)

var kawpow = &variant{
	name: "kawpow", factor: ravencoinFactor,
	periodLength: 3, epochLength: 7500, firstDatasetBytes: 1 << 30, parents: 512,
	registers: 32, lookups: 11, operations: 18,
	// The lower-case r is Ravencoin's own slip, and so is consensus.
	firstPadding: letters("rAVENCOINKAWPOW"), lastPadding: firstLetters("rAVENCOINKAWPOW"),
	knownHash: "9807d4243f6da63ee817f26093a24846ee17ece23e0fe3865a2955f50fcbd608",
}

var firopow = &variant{
	name: "firopow", factor: 1,
	periodLength: 1, epochLength: 1300, firstDatasetBytes: 3 << 29, parents: 512,
	pinnedFrom: 1_205_100, pinnedEpoch: 650,
	registers: 32, lookups: 11, operations: 18,
	firstPadding: [15]uint32{0: 1, 8: 0x80008081}, lastPadding: [9]uint32{1: 1, 8: 0x80008081},
	knownHash: "f11073dc56dbebe5c8acb9b04ed33570aa88bc14e4817b20969d5cdd26cdba28",
}

var evrprogpow = &variant{
	name: "evrprogpow", factor: ravencoinFactor,
	periodLength: 3, epochLength: 12000, firstDatasetBytes: 3 << 30, parents: 512,
	registers: 32, lookups: 11, operations: 18,
	firstPadding: letters("EVRMORE-PROGPOW"), lastPadding: firstLetters("EVRMORE-PROGPOW"),
	knownHash: "3e4145170ce368c9a691c80705475da0591467e32409c3c86171d8a675c1bb7e",
}

var meowpow = &variant{
	name: "meowpow", factor: ravencoinFactor,
	periodLength: 6, epochLength: 7500, firstDatasetBytes: 1 << 30, parents: 512,
	quadrupledFrom: 110,
	registers:      16, lookups: 6, operations: 9,
	firstPadding: letters("MEOWCOINMEOWPOW"), lastPadding: firstLetters("MEOWCOINMEOWPOW"),
	knownHash: "b3db9a7971d3a3d9d8227273ee5acc4af5588e050e3157aaff69ca25d7e86887",
}

var progpowz = &variant{
	name: "progpowz", factor: 1, ethProxy: true,
	periodLength: 50, epochLength: 30000, firstDatasetBytes: 1 << 30, parents: 256,
	registers: 32, lookups: 12, operations: 20, operationOffset: 9,
	shortSeed: true,
	knownHash: "c0e2fb2630d032cf25af3fa38c73aedf8dbc98f00919ab6538101530280060f8",
}

// letters returns a word for each character.
func letters(text string) (words [15]uint32) {
	for i := range words {
		words[i] = uint32(text[i])
	}
	return words
}

func firstLetters(text string) [9]uint32 {
	all := letters(text)
	return [9]uint32(all[:])
}
