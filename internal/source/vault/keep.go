package vault

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

const (
	// maxUnsaved bounds the coins that wait for the vault: over an hour's worth
	// on the fastest card.
	maxUnsaved = 1 << 16
	// retryPause is the time between attempts at a vault that has a problem.
	retryPause = time.Second
)

// A keeper is a vault's record of the coins found in this run.
type keeper struct {
	saving   sync.Mutex
	unsaved  []Coin
	dropped  int           // for want of room in unsaved
	outcomes []func(error) // each waits to hear whether an unsaved coin was stored
	settled  bool          // the run has ended, so nothing more may wait to hear

	counting sync.Mutex // never held while the disk is at work
	byValue  map[int]uint64
}

// Keep stores a coin that has just been found, and only then logs and counts
// it. If the coin cannot be stored, the log gets its whole record, and it is
// tried again by [Vault.Retry], with the next coin, and by [Vault.Finish].
func (v *Vault) Keep(coin Coin) error { return v.keep(coin, func(error) {}) }

// keep is Keep, and calls outcome once: when the coin is stored, or when there
// is no more hope of that in this run.
func (v *Vault) keep(coin Coin, outcome func(error)) error {
	k := &v.keeper
	k.saving.Lock()
	defer k.saving.Unlock()
	added, err := v.addWithin(v.waitUnlessFailing(lockWait), coin)
	if err != nil {
		v.hold(coin, err, outcome)
		return err
	}
	if added == 0 {
		logs.Send(v.log, event.CoinKnown{Value: coin.Value(), Coin: coin.String()})
	} else {
		logs.Send(v.log, event.CoinStored{Value: coin.Value(), Coin: coin.String()})
		k.count(coin)
	}
	outcome(nil)
	if len(k.unsaved) > 0 {
		_ = v.saveUnsaved(0) // each has been logged, with its error
	}
	return nil
}

// waitUnlessFailing keeps a lock that is held for long from slowing the devices.
func (v *Vault) waitUnlessFailing(wait time.Duration) time.Duration {
	if v.failing() {
		return 0
	}
	return wait
}

// hold logs a coin that could not be stored, and keeps it for later.
func (v *Vault) hold(coin Coin, cause error, outcome func(error)) {
	k := &v.keeper
	logs.Send(v.log, event.CoinNotStored{Record: coin.appendRecord(nil), Err: cause})
	switch {
	case len(k.unsaved) == maxUnsaved:
		k.dropped++
		outcome(cause)
	case k.settled:
		k.unsaved = append(k.unsaved, coin)
		outcome(cause)
	default:
		k.unsaved, k.outcomes = append(k.unsaved, coin), append(k.outcomes, outcome)
	}
}

// Retry looks again at a vault that has a problem, and stores the coins that
// wait for it, until ctx ends.
func (v *Vault) Retry(ctx context.Context) {
	ticker := time.NewTicker(retryPause)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		v.keeper.saving.Lock()
		if len(v.keeper.unsaved) > 0 || len(v.problems.List()) > 0 {
			_ = v.saveUnsaved(v.waitUnlessFailing(lockWait)) // a failure stays a problem
		}
		v.keeper.saving.Unlock()
	}
}

// Finish ends a run, and fails if a coin of it is not in the vault. It writes
// such coins to a file beside the vault, if it can.
func (v *Vault) Finish() error {
	k := &v.keeper
	k.saving.Lock()
	defer k.saving.Unlock()
	if len(k.unsaved) > 0 {
		k.announce(v.saveUnsaved(briefLockWait))
	}
	k.settled = true
	missing := len(k.unsaved) + k.dropped
	if missing == 0 {
		return nil
	}
	cure := "copy from the log"
	if path, err := v.rescue(k.unsaved); err == nil && k.dropped == 0 {
		cure = fmt.Sprintf("run lode vault merge %s -o %s", path, v.path)
	} else if err == nil {
		cure = fmt.Sprintf("merge %s into it, and copy %d more from the log", path, k.dropped)
	}
	return fmt.Errorf("%s could not be stored in %s: %s", counted(missing, "coin"), v.path, cure)
}

// rescue writes coins to a new vault beside this one.
func (v *Vault) rescue(coins []Coin) (path string, err error) {
	if len(coins) == 0 {
		return "", errors.New("there is no coin to rescue")
	}
	file, err := os.CreateTemp(filepath.Dir(v.path), filepath.Base(v.path)+".unsaved-*")
	if err != nil {
		return "", err
	}
	file.Close()
	beside := &Vault{path: file.Name(), log: v.log}
	if _, err := beside.addWithin(0, coins...); err != nil {
		return "", errors.Join(err, os.Remove(beside.path))
	}
	return beside.path, nil
}

func (v *Vault) saveUnsaved(wait time.Duration) error {
	k := &v.keeper
	if _, err := v.addWithin(wait, k.unsaved...); err != nil || len(k.unsaved) == 0 {
		return err
	}
	v.log.Info("the coins that could not be stored now are", "coins", len(k.unsaved))
	k.count(k.unsaved...)
	k.unsaved = nil
	k.announce(nil)
	return nil
}

func (k *keeper) announce(err error) {
	for _, outcome := range k.outcomes {
		outcome(err)
	}
	k.outcomes = nil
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
