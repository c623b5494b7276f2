package node

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	// The pause before a block is sent again doubles. It stays short, since the
	// block is worth nothing once another has its height.
	firstResend = 100 * time.Millisecond
	maxResend   = time.Second
	// The time limit doubles with each timeout, for a large block on a slow line.
	maxSendTime = 5 * time.Minute
	// maxIgnored is how often a node may take a block on its tip without moving on to it.
	maxIgnored = 5
)

// An outcome is the end of the attempts to send a block.
type outcome struct {
	state   state
	reason  string
	latency time.Duration // of the last attempt
}

// nodeFaults are the codes of the errors that say nothing against a block: the
// node's own, a lack of memory, and a fault of its database.
var nodeFaults = []int{-32603, -7, -20}

// notAgainstBlock matches the answers to submitblock that do not call it invalid.
var notAgainstBlock = regexp.MustCompile(`^$|^duplicate$|inconclusive|^stale|prev-?blk|already have`)

var (
	errNoAnswer = errors.New("it has not answered yet")
	errBehind   = errors.New("it has not reached the block's parent")
	errIgnored  = errors.New("it took the block, but has not put it on its chain")
)

// send submits a block, given in hex, until the node has shown what became of
// it, or ctx ends.
func (c *client) send(ctx context.Context, b *block, text string) outcome {
	limit, ignored := c.config.ResponseTimeout, 0
	for pause := firstResend; ; pause = min(2*pause, maxResend) {
		o, err := c.sendOnce(ctx, b, text, limit, pause > firstResend)
		switch {
		case err == nil:
			return o
		case hasCode(err, status.PoolSilent):
			limit = min(2*limit, max(limit, maxSendTime))
		case errors.Is(err, errIgnored):
			if ignored++; ignored == maxIgnored {
				return outcome{orphaned, "the node has not put it on its chain", o.latency}
			}
		}
		c.mu.Lock()
		if ctx.Err() == nil {
			b.lastError = err
		}
		err = cmp.Or(b.lastError, errNoAnswer)
		c.mu.Unlock()
		if !sleep(ctx, pause) {
			return outcome{state: abandoned, reason: err.Error()}
		}
	}
}

// sendOnce goes by where the block is more than by the node's answer. btcd says
// null to one that is too late, and Maxcoin "rejected" to one that it has.
func (c *client) sendOnce(ctx context.Context, b *block, text string, limit time.Duration, again bool) (outcome, error) {
	began := time.Now()
	answer, err := c.rpc.call(ctx, limit, "submitblock", text)
	o := outcome{reason: c.rpc.reason(answer), latency: time.Since(began)}
	nodeFault := isRefusal(err, nodeFaults...)
	if isRefusal(err) {
		o.reason = err.Error()
	} else if err != nil {
		return o, err
	}

	switch place, failed := c.locate(ctx, b); {
	case failed != nil:
		return o, failed
	case place == onChain:
		o.state, o.reason = accepted, ""
	case place == unreached:
		return o, errBehind
	case place == taken && (nodeFault || notAgainstBlock.MatchString(o.reason) || again && o.reason == "rejected"):
		o.state, o.reason = orphaned, lostRace
	case nodeFault:
		return o, err
	case notAgainstBlock.MatchString(o.reason):
		return o, errIgnored
	default:
		o.state = refused
	}
	return o, nil
}

const lostRace = "another block has its height"
