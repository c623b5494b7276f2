package node

import (
	"context"
	"slices"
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
func (c *client) locate(ctx context.Context, b *block) (place, error) {
	id, err := ask[hash](ctx, c.rpc, "getblockhash", b.height)
	switch {
	case isRefusal(err, unknownMethod):
		return c.locateByHeader(ctx, b)
	case isRefusal(err):
		return c.locateAboveTip(ctx, b)
	case id == b.id:
		return onChain, nil
	}
	return taken, err
}

// locateByHeader is for a server that passes on only some calls.
func (c *client) locateByHeader(ctx context.Context, b *block) (place, error) {
	header, err := ask[struct {
		Confirmations int64 `json:"confirmations"`
	}](ctx, c.rpc, "getblockheader", b.id.String())
	switch {
	case isRefusal(err):
		return c.locateAboveTip(ctx, b)
	case header.Confirmations > 0:
		return onChain, nil
	}
	return taken, err
}

func (c *client) locateAboveTip(ctx context.Context, b *block) (place, error) {
	tip, err := ask[int64](ctx, c.rpc, "getblockcount")
	switch {
	case isRefusal(err):
		return vacant, nil
	case tip < b.height-1:
		return unreached, err
	}
	return vacant, err
}

// watch notices when an accepted block leaves the main chain, until ctx ends.
func (c *client) watch(ctx context.Context) {
	for sleep(ctx, minWatchPeriod) {
		select {
		case <-c.newTip:
		case <-time.After(maxWatchPeriod):
		case <-ctx.Done():
			return
		}
		c.review(ctx)
	}
}

// review stops at the first failure, which the session reports.
func (c *client) review(ctx context.Context) {
	c.mu.Lock()
	watched := slices.DeleteFunc(slices.Clone(c.blocks), func(b *block) bool { return b.state != accepted })
	c.mu.Unlock()
	if len(watched) == 0 {
		return
	}
	tip, err := ask[int64](ctx, c.rpc, "getblockcount")
	if err != nil && !isRefusal(err) {
		return
	}
	for _, b := range watched {
		switch place, err := c.locate(ctx, b); {
		case err != nil:
			return
		case place == taken:
			c.settle(b, outcome{state: orphaned, reason: lostRace})
		case place == onChain && tip-b.height >= maturity:
			c.mu.Lock()
			b.state = mature
			c.mu.Unlock()
		}
	}
}
