package node

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/work"
)

const (
	// settleTime is how long blocks have to reach the node and the disk at the end.
	settleTime = 1200 * time.Millisecond
	// unsentAfter is when a block that has no answer is a problem.
	unsentAfter = 3 * time.Second
)

// A client is the [failover.NodeClient] of one node.
type client struct {
	node    Node
	config  failover.Config
	handler failover.Handler // never called under mu
	log     *slog.Logger
	rpc     *rpc
	folder  *folder
	jobs    uint64 // how many all sessions have given

	lookNow chan struct{} // tells the session that the tip may have moved
	newTip  chan struct{} // tells watch that the tip has moved

	// The blocks' goroutines belong to Deliver, which ends their context.
	sending     sync.WaitGroup
	sendContext context.Context
	stopSending context.CancelFunc

	mu       sync.Mutex
	closed   bool          // Deliver is ending, so no goroutine may start
	tip      hash          // the parent of the session's job; zero without a session
	tipMoved chan struct{} // closed when tip changes
	blocks   []*block      // the latest, oldest first
	status   status.Node
	problems status.Problems
}

func newClient(n Node, config failover.Config, handler failover.Handler) (*client, error) {
	r, err := newRPC(n, config)
	if err != nil {
		return nil, err
	}
	c := &client{
		node: n, config: config, handler: handler, log: config.Log.With("pool", n.URL), rpc: r,
		lookNow: make(chan struct{}, 1), newTip: make(chan struct{}, 1), tipMoved: make(chan struct{}),
	}
	c.sendContext, c.stopSending = context.WithCancel(context.Background())
	c.folder, err = newFolder(n.Folder, c.log, &c.problems)
	return c, err
}

// Deliver implements [failover.NodeClient].
func (c *client) Deliver(ctx context.Context) {
	// These two are not waited for, since a disk can hang.
	go c.folder.run(c.sendContext)
	go c.resendAtStart(ctx)
	c.watch(ctx)

	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	defer time.AfterFunc(settleTime, c.stopSending).Stop()
	defer c.stopSending()
	c.sending.Wait()
}

// Describe implements [failover.NodeClient].
func (c *client) Describe() (status.Node, []status.Problem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	node, problems := c.status, c.problems.List()
	node.Folder = c.folder.path
	for _, b := range c.blocks {
		if b.state != unsent {
			continue
		}
		if node.Unsent++; node.Unsent == 1 && time.Since(b.found) >= unsentAfter {
			problems = append(problems, status.Problem{
				Code: status.NodeBlockUnsent, Impact: status.Reduces, Since: b.found, Cure: cures[status.NodeBlockUnsent],
				Text: fmt.Sprintf("The block found at height %d is waiting for the node: %v.", b.height, cmp.Or(b.lastError, errNoAnswer)),
			})
		}
	}
	return node, problems
}

// setPayout logs the script, unless an earlier session had the same.
func (c *client) setPayout(script []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if text := hex.EncodeToString(script); text != c.status.Script {
		c.status.Script = text
		c.log.Info("payout", "address", c.node.Address, "script", text, "block_dir", c.folder.path)
	}
}

// setTip takes the first template on a parent, or nil when a session ends.
func (c *client) setTip(t *template) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.tipMoved)
	c.tip, c.tipMoved = hash{}, make(chan struct{})
	if t != nil {
		c.tip, c.status.Height = t.parent, t.height
		signal(c.newTip)
	}
}

func (c *client) logTip(job *work.Job, t *template) {
	c.log.Log(context.Background(), logs.LevelRoutine, "new height",
		"height", t.height, "difficulty", logs.Difficulty{Value: job.Difficulty}, "transactions", len(t.ids), "reward", t.reward)
}
