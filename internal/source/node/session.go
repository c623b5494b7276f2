package node

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

// dialect is the protocol's name in the log and the status.
const dialect = "getblocktemplate"

// A pace says how often a session asks for the tip's height, which is cheap,
// and for a new template with the latest transactions.
type pace struct{ probe, refresh time.Duration }

var (
	polling     = pace{probe: 500 * time.Millisecond, refresh: 5 * time.Second}
	longPolling = pace{probe: 5 * time.Second, refresh: time.Minute}
)

// minLongPoll is the least time between long polls on one parent, so that a node
// which answers them at once is not swamped.
const minLongPoll = time.Second

// networkRules give a difficulty as nodes state it, with no pool's factor.
var networkRules = work.Rules{Factor: 1}

type templateRequest struct {
	Mode         string   `json:"mode,omitempty"`
	Rules        []string `json:"rules"`
	Capabilities []string `json:"capabilities,omitempty"`
	LongPollID   string   `json:"longpollid,omitempty"`
	Data         string   `json:"data,omitempty"`
}

var requestRules = []string{"segwit"}

// A session turns a node's templates into jobs, until one call fails.
type session struct {
	*client
	connection uint64
	payout     []byte
	proposed   bool // the node has passed a trial block

	current  *candidate
	taken    time.Time // when current was
	answered time.Time // when the node last did
}

// An arrival is the answer to a request for a template.
type arrival struct {
	*template
	at  time.Time // of its last byte
	err error
}

// read is a [resultReader]. It skips the rest of a faulty template, since the
// answer may go on with an error that explains it.
func (a *arrival) read(d *jsontext.Decoder) (err error) {
	depth := d.StackDepth()
	a.at = time.Now()
	a.template, a.err = readTemplate(d)
	for d.StackDepth() > depth && err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// Run implements [failover.Client].
func (c *client) Run(ctx context.Context, connection uint64) error {
	defer c.setTip(nil)
	s := &session{client: c, connection: connection}
	err := s.start(ctx)
	if err == nil {
		err = s.follow(ctx)
	}
	if _, known := errors.AsType[*failover.ConnectionError](err); !known {
		return failure(status.PoolDown, "%w", err)
	}
	return err
}

// start makes sure of all that a block's reward depends on, and gives the first job.
func (s *session) start(ctx context.Context) (err error) {
	if s.payout, err = payoutScript(ctx, s.rpc); err != nil {
		return err
	}
	first := s.fetch(ctx, "")
	if first.err != nil {
		return first.err
	}
	if err := checkAlgorithm(ctx, s.rpc, first.parent); err != nil {
		return err
	}
	s.setPayout(s.payout)
	s.resendSaved(first.template, s.payout)
	return s.take(ctx, first)
}

// fetch asks for a template. With an ID it is a long poll, and has no time limit.
func (c *client) fetch(ctx context.Context, longPollID string) arrival {
	limit := c.config.FirstJobTimeout
	if longPollID != "" {
		limit = 0
	}
	var a arrival
	err := c.rpc.callWith(ctx, limit, a.read, "getblocktemplate",
		templateRequest{Rules: requestRules, Capabilities: []string{"coinbasevalue", "longpoll"}, LongPollID: longPollID})
	switch {
	case isRefusal(err) && longPollID == "":
		return arrival{err: failure(status.NodeTemplateRefused, "%w", err)}
	case err != nil:
		return arrival{err: err}
	case a.err != nil:
		a.err = failure(status.NodeTemplateRefused, "the template %s", c.rpc.excerpt([]byte(a.err.Error())))
	}
	return a
}

// take makes a job of a template.
func (s *session) take(ctx context.Context, a arrival) (err error) {
	if a.err != nil {
		return a.err
	}
	next := newCandidate(a.template, s.payout, s.node.Signature, s.config.Rules)
	if a.proposals && !s.proposed {
		if s.proposed, err = s.propose(ctx, next); err != nil {
			return err
		}
	}
	s.jobs++
	job := &work.Job{
		ID: fmt.Sprintf("%d/%d", a.height, s.jobs), Connection: s.connection, Ground: next,
		Target: a.target, Difficulty: networkRules.Difficulty(work.Hash(a.target)),
		Clean: s.current == nil || s.current.parent != a.parent, Received: a.at,
	}
	s.current, s.taken, s.answered = next, time.Now(), time.Now()
	s.handler.Work(job, dialect)
	if job.Clean {
		s.setTip(a.template)
		s.logTip(job, a.template)
	}
	return nil
}

// follow keeps the job on the node's tip. It never abandons a long poll, since
// a node keeps a thread for each until the tip moves.
func (s *session) follow(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	polled, waiting := make(chan arrival, 1), false
	for {
		pace := polling
		if from := s.current.template; from.longPollID != "" && !s.node.NoLongPoll {
			if pace = longPolling; !waiting {
				waiting = true
				running.Go(func() { s.longPoll(ctx, from, polled) })
			}
		}
		var err error
		select {
		case a := <-polled:
			waiting, err = false, s.takePolled(ctx, a, pace)
		case <-s.lookNow:
			err = s.probe(ctx, pace)
		case <-time.After(pace.probe):
			err = s.probe(ctx, pace)
		case <-ctx.Done():
			return ctx.Err()
		}
		// A node that is busy for a moment has not taken back its template.
		if err != nil && (!errors.Is(err, errBusy) || time.Since(s.answered) >= s.config.ResponseTimeout) {
			return err
		}
	}
}

// longPoll sends one arrival. One that brings no new tip is held back for what
// is left of minLongPoll.
func (s *session) longPoll(ctx context.Context, from *template, polled chan<- arrival) {
	began := time.Now()
	a := s.fetch(ctx, from.longPollID)
	if a.err != nil || a.parent == from.parent {
		sleep(ctx, minLongPoll-time.Since(began))
	}
	polled <- a
}

func (s *session) takePolled(ctx context.Context, a arrival, pace pace) error {
	switch {
	case hasCode(a.err, status.NodeTemplateRefused):
		return a.err
	case a.err != nil: // a proxy may cut a long poll short while the node is well
		return s.probe(ctx, pace)
	case a.parent != s.current.parent && a.height <= s.current.height: // a later answer may have overtaken it
		return s.take(ctx, s.fetch(ctx, ""))
	}
	return s.take(ctx, a)
}

// probe fetches a template if the tip has moved, or the last one is old.
func (s *session) probe(ctx context.Context, pace pace) error {
	if time.Since(s.taken) < pace.refresh {
		tip, err := ask[int64](ctx, s.rpc, "getblockcount")
		if err != nil && !isRefusal(err) {
			return err
		}
		if err == nil && tip+1 == s.current.height {
			s.answered = time.Now()
			return nil
		}
	}
	return s.take(ctx, s.fetch(ctx, ""))
}
