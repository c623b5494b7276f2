package vault

import (
	"encoding/hex"
	"fmt"
	"maps"
	"sync"
)

// maxUnsaved bounds the coins that wait for room on the disk: over an hour's
// worth on the fastest card, in under 5 MiB.
const maxUnsaved = 1 << 16

// A keeper is a vault's record of the coins found in this run.
type keeper struct {
	saving  sync.Mutex
	unsaved []Coin
	dropped int // for want of room in unsaved

	counting sync.Mutex // never held while the disk is at work
	byValue  map[int]uint64
}

// Keep stores a coin that has just been found, and only then logs and counts
// it. If the coin cannot be stored, the log gets its whole record, and it is
// tried again with the next.
func (v *Vault) Keep(coin Coin) error {
	k := &v.keeper
	k.saving.Lock()
	defer k.saving.Unlock()
	added, err := v.Add(coin)
	if err != nil {
		record := coin.appendRecord(nil)
		// In the message, where no quoting changes it, and in hex to be sure.
		v.log.Error("coin not stored, so copy it from here: "+string(record[:recordSize-1]),
			"error", err, "record_hex", hex.EncodeToString(record))
		if len(k.unsaved) < maxUnsaved {
			k.unsaved = append(k.unsaved, coin)
		} else {
			k.dropped++
		}
		return err
	}
	if added == 0 {
		v.log.Info("coin already in the vault", "value", coin.Value(), "coin", coin.String())
	} else {
		v.log.Info("coin stored", "value", coin.Value(), "coin", coin.String())
		k.count(coin)
	}
	v.saveUnsaved()
	return nil
}

// Finish tries once more to store the coins that Keep could not, and fails if
// any of this run's is not in the vault.
func (v *Vault) Finish() error {
	k := &v.keeper
	k.saving.Lock()
	defer k.saving.Unlock()
	v.saveUnsaved()
	if missing := len(k.unsaved) + k.dropped; missing > 0 {
		return fmt.Errorf("%s could not be stored in %s: copy from the log", counted(missing, "coin"), v.path)
	}
	return nil
}

func (v *Vault) saveUnsaved() {
	k := &v.keeper
	if len(k.unsaved) == 0 {
		return
	}
	if _, err := v.Add(k.unsaved...); err != nil {
		return // each has been logged, with its error
	}
	v.log.Info("the coins that could not be stored now are", "coins", len(k.unsaved))
	k.count(k.unsaved...)
	k.unsaved = nil
}

func (k *keeper) count(coins ...Coin) {
	k.counting.Lock()
	defer k.counting.Unlock()
	if k.byValue == nil {
		k.byValue = make(map[int]uint64)
	}
	for _, coin := range coins {
		k.byValue[coin.Value()]++
	}
}

// kept returns how many coins of each value Keep has stored.
func (v *Vault) kept() map[int]uint64 {
	v.keeper.counting.Lock()
	defer v.keeper.counting.Unlock()
	return maps.Clone(v.keeper.byValue)
}
