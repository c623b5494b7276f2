package node

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/lodeminer/lode/work"
)

// idleRetry is the pause between calls to a backup node that may lack a saved block.
const idleRetry = 3 * time.Second

// resendAtStart does for a backup node, which may get no session for months, what
// a session does as it starts. If any block is saved, it asks for a template until
// it or a session has had one.
func (c *client) resendAtStart(ctx context.Context) {
	if !c.folder.hasBlocks() {
		return
	}
	for !c.lookedForSaved.Load() {
		if payout, err := payoutScript(ctx, c.rpc); err == nil {
			if got := c.fetch(ctx, ""); got.err == nil {
				c.resendSaved(got, payout)
				return
			}
		}
		if !sleep(ctx, idleRetry) {
			return
		}
	}
}

// resendSaved sends a block that was saved on a template's parent. An earlier run
// may have ended before it could, or the node may have crashed.
func (c *client) resendSaved(t fetchResult, payout []byte) {
	c.lookedForSaved.Store(true)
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
