package progpow

import "github.com/lodeminer/lode/work"

// variants has the likeliest first, for a pool whose jobs could be of several.
var variants = []*variant{kawpow, meowpow, firopow, evrprogpow, progpowz}

// relatives returns the other variants whose pools may send a seed with a height.
// Some of those pools ignore a pinned epoch.
func (v *variant) relatives(seed work.Seed, height uint64) (names []string) {
	epoch, err := kawpow.epochs().OfSeed(seed) // all have one chain of seeds
	if err != nil {
		return nil
	}
	for _, other := range variants {
		pinned := other.pinnedFrom > 0 && height >= other.pinnedFrom && epoch.Number == other.pinnedEpoch
		if other != v && epoch.Number <= other.epochs().Last && (pinned || height/other.epochLength == uint64(epoch.Number)) {
			names = append(names, other.name)
		}
	}
	return names
}
