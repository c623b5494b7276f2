package node

import (
	"context"
	"errors"
	"time"
)

const (
	// maturity is the depth at which a reward can be spent: 100 on Bitcoin, and
	// 120 in the wallets of its older relatives.
	maturity = 120
	// Accepted blocks are looked for after each new tip, within these bounds.
	minWatchPeriod = 2 * time.Second
	maxWatchPeriod = time.Minute
)

// A place is what a node's main chain has at a block's height.
type place int

const (
	onChain   place = iota // the block
	taken                  // another
	vacant                 // none yet
	unreached              // none, nor at the height before
)

// locate asks by height, since Maxcoin and Inkcoin lack getblockheader, and btcd
// answers that with an error for a block off the main chain.
func (r *rpc) locate(ctx context.Context, height int64, id hash) (place, error) {
	there, err := ask[hash](ctx, r, "getblockhash", height)
	switch {
	case isWithheld(err):
		return r.locateByID(ctx, height, id)
	case isRefusal(err):
		return r.locateAboveTip(ctx, height)
	case there == id:
		return onChain, nil
	}
	return taken, err
}

// isWithheld reports whether a server does not pass on a call at all.
func isWithheld(err error) bool { return isRefusal(err, unknownMethod) || errors.Is(err, errForbidden) }

// locateByID is for a server that passes on only some calls.
func (r *rpc) locateByID(ctx context.Context, height int64, id hash) (place, error) {
	type depth struct {
		Confirmations int64 `json:"confirmations"`
	}
	block, err := ask[depth](ctx, r, "getblockheader", id.String())
	if isWithheld(err) {
		block, err = ask[depth](ctx, r, "getblock", id.String())
	}
	switch {
	case isRefusal(err) && !isWithheld(err):
		return r.locateAboveTip(ctx, height)
	case block.Confirmations > 0:
		return onChain, nil
	}
	return taken, err
}

func (r *rpc) locateAboveTip(ctx context.Context, height int64) (place, error) {
	tip, err := ask[int64](ctx, r, "getblockcount")
	switch {
	case isRefusal(err):
		return vacant, nil
	case tip < height-1:
		return unreached, err
	}
	return vacant, err
}

// watch notices when an accepted block leaves the main chain, until the keeper ends.
func (k *Keeper) watch() {
	for sleep(k.ctx, minWatchPeriod) {
		select {
		case <-k.newTip:
		case <-time.After(maxWatchPeriod):
		case <-k.ctx.Done():
			return
		}
		for r, blocks := range k.watched() {
			k.review(r, blocks)
		}
	}
}

// watched returns the accepted blocks, by the listed node that has them.
func (k *Keeper) watched() map[*rpc][]*block {
	k.mu.Lock()
	defer k.mu.Unlock()
	watched := map[*rpc][]*block{}
	for _, b := range k.blocks {
		if b.state == accepted && b.holder.listed() {
			watched[b.holder.rpc] = append(watched[b.holder.rpc], b)
		}
	}
	return watched
}

// review stops at the first failure, which the node's session reports.
func (k *Keeper) review(r *rpc, blocks []*block) {
	tip, err := ask[int64](k.ctx, r, "getblockcount")
	if err != nil && !isRefusal(err) {
		return
	}
	for _, b := range blocks {
		place, err := r.locate(k.ctx, b.height, b.id)
		if err != nil {
			return
		}
		k.mu.Lock()
		if place == taken && b.state == accepted {
			k.settle(b, outcome{state: orphaned, reason: lostRace})
		} else if place == onChain && tip-b.height >= maturity {
			b.state = mature
		}
		k.mu.Unlock()
	}
}
