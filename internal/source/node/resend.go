package node

import (
	"bytes"
	"cmp"
	"context"
	"errors"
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
	ctx, cancel := context.WithTimeout(ctx, maxIdleLook)
	defer cancel()
	var offered int64 // the height of the last template
	for highest := c.folder.highest(); highest > 0; {
		if tip, err := ask[int64](ctx, c.rpc, "getblockcount"); err != nil || tip+1 != offered {
			offered = cmp.Or(c.offerSaved(ctx), offered)
		}
		if offered >= highest {
			return
		}
		if !sleep(ctx, idleRetry) {
			break
		}
	}
	if offered == 0 && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		c.log.Warn("the node has given no template in an hour, so saved blocks wait until it is mined at", "block_dir", c.folder.path)
	}
}

// offerSaved returns the height of the template that it went by, or 0 if it got none.
func (c *client) offerSaved(ctx context.Context) (height int64) {
	payout, err := payoutScript(ctx, c.rpc)
	if err != nil {
		return 0
	}
	got := c.fetch(ctx, "")
	if got.err != nil {
		return 0
	}
	c.resendSaved(got, payout)
	return got.height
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
