package localpool

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lodeminer/lode/work"
)

const (
	maxLiveJobs       = 256 // per session; older jobs are stale
	maxLogin          = 256 // bytes
	maxLoggedRefusals = 5   // per session; the tallies have them all
)

// A dialect is one way to talk to a miner. A value serves one session.
type dialect interface {
	name() string
	// call answers a request.
	call(ctx context.Context, r request) (value, *refusal)
	// reply wraps the answer.
	reply(r request, result value, refused *refusal) message
	// announce returns the messages that give the miner a job.
	announce(j *job) []message
}

// A job is a template as one miner was given it.
type job struct {
	*template
	id         string
	difficulty float64
	target     work.Target
	clean      bool // the job ends the earlier jobs
	retargeted bool // the difficulty has changed since the last job
}

// bound returns the number that a hash must be strictly below to meet the job's target.
// It is kept within 256 bits, which shuts out only the very largest hash.
func (j *job) bound() *big.Int {
	bound := new(big.Int).SetBytes(j.target[:])
	capped := work.NewTarget(bound.Add(bound, big.NewInt(1)))
	return bound.SetBytes(capped[:])
}

// A session is what the pool knows of one miner.
type session struct {
	pool   *Pool
	remote string

	mu         sync.Mutex // guards the rest, and keeps messages in order
	dialect    dialect    // nil before the first request
	extranonce uint32     // differs from every other session's
	worker     string     // empty before the login
	vardiff    vardiff
	jobs       []*job // the live jobs, oldest first
	issued     uint64
	refusals   int
}

func (p *Pool) newSession(remote string) *session {
	return &session{pool: p, remote: remote, extranonce: p.extranonces.Add(1), vardiff: newVardiff(p.config)}
}

// answer returns the reply to a request, and any job that has become due.
func (s *session) answer(ctx context.Context, r request) []message {
	if r.Method == "" {
		return nil
	}
	if s.dialect == nil {
		s.dialect = s.pool.config.serviceFor(r).start(s)
	}
	result, refused := s.dialect.call(ctx, r)
	return append([]message{s.dialect.reply(r, result, refused)}, s.dueJob()...)
}

// dueJob returns the announcement of a job, if one is due.
func (s *session) dueJob() []message {
	if j := s.issueJob(); j != nil {
		return s.dialect.announce(j)
	}
	return nil
}

// issueJob issues a job if the template or the difficulty has changed, and
// otherwise returns nil.
func (s *session) issueJob() *job {
	if s.worker == "" {
		return nil
	}
	s.vardiff.adjust()
	next := &job{template: s.pool.chain.latest.Load(), difficulty: s.vardiff.difficulty, clean: true, retargeted: true}
	if len(s.jobs) > 0 {
		last := s.newest()
		next.clean, next.retargeted = next.previous != last.previous, next.difficulty != last.difficulty
		if next.template == last.template && !next.retargeted {
			return nil
		}
	}
	s.issued++
	next.id = strconv.FormatUint(s.issued, 16)
	next.target = targetOf(s.pool.config.Spec.Rules, next.difficulty)
	if next.clean {
		s.jobs = nil
	}
	s.jobs = append(s.jobs[max(len(s.jobs)+1-maxLiveJobs, 0):], next)
	return next
}

func (s *session) newest() *job { return s.jobs[len(s.jobs)-1] }

// find returns the newest live job that matches, or nil.
func (s *session) find(matches func(*job) bool) *job {
	for _, j := range slices.Backward(s.jobs) {
		if matches(j) {
			return j
		}
	}
	return nil
}

func (s *session) job(id string) *job { return s.find(func(j *job) bool { return j.id == id }) }

// login admits any worker with any password. A d=N in it sets a fixed difficulty.
func (s *session) login(worker, password string) *refusal {
	worker = workerName(worker)
	switch {
	case len(worker) > maxLogin:
		return otherError(fmt.Sprintf("The login is longer than %d bytes", maxLogin))
	case s.worker == worker:
		return nil
	case s.worker != "":
		return otherError("Each worker needs a connection of its own")
	}
	for option := range strings.FieldsFuncSeq(password, func(r rune) bool { return r == ',' || r == ';' || r == ' ' }) {
		if text, found := strings.CutPrefix(option, "d="); found {
			difficulty, err := strconv.ParseFloat(text, 64)
			if err != nil || !isDifficulty(difficulty) {
				return otherError("The d= in the password needs a positive number")
			}
			s.vardiff.fix(min(difficulty, s.pool.config.maxDifficulty()))
		}
	}
	s.worker = worker
	s.vardiff.restart()
	s.pool.tallies.update(worker, (*Tally).login)
	s.pool.config.Log.Info("pool has a worker", "worker", worker, "from", s.remote, "dialect", s.dialect.name())
	return nil
}

func workerName(login string) string { return cmp.Or(login, "(anonymous)") }

func (s *session) logout() {
	if s.worker != "" {
		s.pool.tallies.update(s.worker, (*Tally).logout)
	}
}

// A share is a submission, rebuilt into what the miner should have hashed.
type share struct {
	job     *job
	message []byte
	nonce   uint64
	proof   []byte // nil if the dialect sends none
	isCoin  bool
}

// submit judges and counts the share that a dialect's decode makes of p.
func (s *session) submit(ctx context.Context, p params, decode func(params) (share, *refusal)) (value, *refusal) {
	if s.worker == "" {
		return false, errUnauthorized
	}
	sh, refused := decode(p)
	if refused == nil {
		refused = s.verify(ctx, sh)
	}
	if refused != nil {
		s.pool.tallies.update(s.worker, func(t *Tally) { t.refuse(refused) })
		if s.refusals++; s.refusals <= maxLoggedRefusals {
			s.pool.config.Log.Info("pool refused a share", "worker", s.worker, "reason", refused.Message)
		}
		return false, refused
	}
	s.pool.tallies.update(s.worker, func(t *Tally) { t.accept(sh.job.target.Hashes(), sh.isCoin) })
	s.vardiff.count(sh.job.difficulty)
	return true, nil
}

func (s *session) verify(ctx context.Context, sh share) *refusal {
	if sh.job == nil {
		return errStale
	}
	dataset, err := sh.job.epoch.await(ctx)
	if err != nil {
		return errStale // the pool is stopping
	}
	hash, proof := s.pool.config.Spec.Define(sh.message, dataset, sh.nonce)
	if sh.proof != nil && !bytes.Equal(sh.proof, proof) {
		return otherError("Invalid share: wrong mix hash")
	}
	if !sh.job.target.Accepts(hash) {
		return errLowDifficulty
	}
	isNew, filled := s.pool.seen.add(hash)
	if !isNew {
		return errDuplicate
	}
	if filled {
		s.pool.chain.endBlock() // so that shares are stale by the time they are forgotten
	}
	return nil
}
