package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lodeminer/lode/work"
)

// A node that may lack a saved block is called every idleRetry, for at most maxIdleLook.
const (
	idleRetry   = 3 * time.Second
	maxIdleLook = time.Hour
)

// resendAtStart offers the saved blocks to a node until it has reached the highest
// one's parent. A session does so only as it starts, and a backup node may get none
// for months.
func (c *client) resendAtStart(ctx context.Context) {
	highest := c.folder.highest()
	if highest == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxIdleLook)
	defer cancel()
	if reached, obstacle := c.offerUpTo(ctx, highest); !reached && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		c.log.Warn("for an hour this node could not be offered a saved block; lode tries again when it next connects to mine there",
			"height", highest, "block_dir", c.folder.path, "error", obstacle)
	}
}

// offerUpTo offers the saved blocks at each new tip, until the node's template has
// reached a height or ctx ends. The obstacle is the last reason why it had not.
func (c *client) offerUpTo(ctx context.Context, highest int64) (reached bool, obstacle error) {
	var offered int64 // the height of the last template
	for again := true; again; again = sleep(ctx, idleRetry) {
		if tip, err := ask[int64](ctx, c.rpc, "getblockcount"); err == nil && tip+1 == offered {
			continue
		}
		switch height, err := c.offerSaved(ctx); {
		case height >= highest:
			return true, nil
		case err == nil:
			offered, obstacle = height, fmt.Errorf("its tip is at height %d", height-1)
		case ctx.Err() == nil:
			obstacle = err
		}
	}
	return false, obstacle
}

// offerSaved returns the height of the template that it went by.
func (c *client) offerSaved(ctx context.Context) (height int64, _ error) {
	payout, err := payoutScript(ctx, c.rpc)
	if err != nil {
		return 0, err
	}
	got := c.fetch(ctx, "")
	if got.err != nil {
		return 0, got.err
	}
	c.resendSaved(got, payout)
	return got.height, nil
}

// resendSaved sends a block that was saved on a template's parent. An earlier run
// may have ended before it could, or the node may have crashed.
func (c *client) resendSaved(t fetchResult, payout []byte) {
	c.folder.load(t.height, t.parent, func(data []byte) {
		const coinbaseEnd = 500 // at the latest
		if len(data) < headerSize || !bytes.Contains(data[:min(len(data), coinbaseEnd)], payout) {
			return
		}
		proof := proofOfWork(c.node.Spec, data[:headerSize])
		b := &block{height: t.height, parent: t.parent, id: hash(work.LittleEndianHash(proof)), found: t.at}
		if t.target.Accepts(proof) && !c.wasRefused(b.id) {
			// The node is on the parent, so it has lost any block that it accepted there
			// before it was asked. Adding the lag keeps add from taking that for a rival.
			c.add(b, t.asked.Add(templateLag), func() []byte { return data }, func(outcome) {})
		}
	})
}

func (c *client) wasRefused(id hash) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.blocks, func(b *block) bool { return b.id == id && b.state == refused })
}
