package node

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

const (
	// maxBlocks is how many found blocks are remembered, unsent or not.
	maxBlocks = 128
	// holdTime is the longest that a device is held back after a block, if it
	// finds more on the same parent, as it does at once on a test chain.
	holdTime = 250 * time.Millisecond
	// templateLag is how long after a block's acceptance a template on its parent
	// may still arrive. A later one means that the node has lost the block.
	templateLag = 2 * time.Second
)

// A block is one that lode has found.
type block struct {
	height     int64
	parent, id hash
	found      time.Time
	abandon    context.CancelFunc // ends the attempts to send it

	// These are guarded by the client's mutex.
	state     state
	settled   time.Time // when it stopped being unsent
	lastError error     // why it is still unsent
}

// A state is what has become of a block.
type state int

const (
	unsent   state = iota
	accepted       // on the main chain
	mature         // so deep in it that it is no longer watched
	orphaned
	refused
	abandoned // lode stopped before the node answered
)

// shareResults gives the verdict on the share that a block is.
var shareResults = map[state]status.Result{
	accepted: status.Accepted, orphaned: status.Stale, refused: status.Rejected, abandoned: status.Lost,
}

// Submit implements [failover.Client]. It takes a find whatever has become of
// its session, and even if the tip has moved, since the block may yet win.
func (c *client) Submit(ctx context.Context, share work.Share) {
	job := share.Template.Job
	from := job.Ground.(*candidate)
	b := &block{height: from.height, parent: from.parent, found: time.Now()}
	b.id = hash(work.LittleEndianHash(share.Hash))
	data := func() []byte { return from.block(share.Template.Roll, uint32(share.Nonce)) }
	judge := func(o outcome) {
		c.handler.Judge(source.Verdict{Share: share, Result: shareResults[o.state], Reason: o.reason, Latency: o.latency})
	}
	if rival := c.add(b, job.Received, data, judge); rival != nil {
		c.awaitNewTip(ctx, rival)
		judge(outcome{state: orphaned, reason: "lode has a block on this parent already"})
	}
}

// add starts to save and send a block, whose template came at the time received.
// If lode already has a block on that parent, it returns that one instead.
func (c *client) add(b *block, received time.Time, data func() []byte, judge func(outcome)) (rival *block) {
	c.mu.Lock()
	for _, other := range slices.Backward(c.blocks) {
		if other.parent == b.parent && (other.state == unsent || other.state == accepted && received.Sub(other.settled) < templateLag) {
			c.mu.Unlock()
			return other
		}
	}
	if len(c.blocks) == maxBlocks {
		c.blocks[0].abandon()
		c.blocks = slices.Delete(c.blocks, 0, 1)
	}
	c.blocks = append(c.blocks, b)
	c.status.Found++

	if c.closed { // Deliver has ended, so the caller sends the block itself
		ctx, cancel := context.WithTimeout(context.Background(), settleTime)
		defer cancel()
		b.abandon = cancel
		c.mu.Unlock()
		go c.folder.run(ctx)
		c.deliver(ctx, b, data(), judge)
		return nil
	}
	defer c.mu.Unlock()
	ctx, cancel := context.WithCancel(c.sendContext)
	b.abandon = cancel
	c.sending.Go(func() {
		defer cancel()
		c.deliver(ctx, b, data(), judge)
	})
	return nil
}

// awaitNewTip slows a device whose finds can no longer be blocks.
func (c *client) awaitNewTip(ctx context.Context, found *block) {
	c.mu.Lock()
	current, moved := c.tip == found.parent, c.tipMoved
	c.mu.Unlock()
	if left := holdTime - time.Since(found.found); current && left > 0 {
		select {
		case <-moved:
		case <-time.After(left):
		case <-ctx.Done():
		}
	}
}

// deliver saves a block and sends it, neither waiting for the other.
func (c *client) deliver(ctx context.Context, b *block, data []byte, judge func(outcome)) {
	text := hex.EncodeToString(data)
	c.log.Info("block found", "height", b.height, "hash", b.id.String(), "file", c.folder.file(b.height, b.parent))
	saved := c.folder.save(b.height, b.parent, text)
	o := c.send(ctx, b, text)
	c.settle(b, o)
	signal(c.lookNow)
	judge(o)
	select {
	case <-saved:
	case <-ctx.Done():
	}
}

// settle counts and logs what has become of a block.
func (c *client) settle(b *block, o outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b.state, b.settled = o.state, time.Now()
	log := c.log.With("height", b.height, "hash", b.id.String())
	switch o.state {
	case accepted:
		c.status.Accepted++
		c.problems.Clear(status.NodeBlockRefused, status.Subject{})
		log.Info("block accepted")
	case orphaned:
		c.status.Orphaned++
		log.Warn("block orphaned", "reason", o.reason)
	case refused:
		c.status.Refused++
		c.problems.Raise(status.Problem{
			Code: status.NodeBlockRefused, Impact: status.Reduces, Cure: cures[status.NodeBlockRefused],
			Text: fmt.Sprintf("The node refused the block found at height %d, saying %q.", b.height, o.reason),
		})
		log.Error("block refused", "reason", o.reason)
	default:
		log.Error("block not delivered: start lode again, or submit it by hand", "file", c.folder.file(b.height, b.parent), "reason", o.reason)
	}
}
