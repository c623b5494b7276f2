package stratum

import (
	"cmp"
	"encoding/hex"
	"errors"
	"strconv"
	"time"

	"github.com/lodeminer/lode/work"
)

const (
	ethLoginMethod = "eth_submitLogin"
	getWorkMethod  = "eth_getWork"
	// pushWait is how long a pool has to push a job before it is asked for one.
	pushWait = 2 * time.Second
)

// ethProxy speaks eth-proxy, which is a node's own calls over a socket:
//
//	→ eth_submitLogin [user, password]            ← true
//	→ eth_getWork []                              ← [header, seed, target, height], and again unasked
//	← mining.notify [job, header, seed, target]   from some pools, for the later jobs
//	→ eth_submitWork [nonce, header, mix]         ← true
type ethProxy struct {
	ethashBase
	height string // the last job's height, as the pool wrote it; may be empty
}

func newEthProxy(s *session) protocol { return &ethProxy{ethashBase: newEthashBase(s)} }

func (e *ethProxy) methods() map[string]method { return map[string]method{"mining.notify": e.notify} }

func (e *ethProxy) startHandshake() {
	user, _ := e.account()
	e.sendLoginFirst(e.rpc(ethLoginMethod, user, e.pool.Password), func(*message) {
		e.finishHandshake()
		e.logIn()
		e.askForWork()
	})
}

// askForWork needs no answer, since a pushed job will do as well. A pool that
// does not tolerate the call is still asked if it pushes no job.
func (e *ethProxy) askForWork() {
	if e.tryOptional(getWorkMethod) {
		e.askIfIdle()
	} else {
		e.after(pushWait, e.askIfIdle)
	}
}

func (e *ethProxy) askIfIdle() {
	if e.job == nil {
		e.sendRequest(e.rpc(getWorkMethod), e.workAnswered).optional = true
	}
}

// workAnswered takes the answer to eth_getWork, after filterReply has read any job.
func (e *ethProxy) workAnswered(reply *message) {
	if isList(reply.Result) {
		delete(e.calls, getWorkMethod)
		return
	}
	e.leaveOut(getWorkMethod)
	e.ignore("a reply with no work", errors.New(e.reason(reply)))
	if lacksGetWork(reply) {
		e.suspectDialect(errors.New("it has no job for " + getWorkMethod))
	} else {
		e.after(pushWait, e.askIfIdle)
	}
}

// lacksGetWork tells a server that never answers eth_getWork with a job from a
// server that has no job yet.
func lacksGetWork(reply *message) bool { return reply.succeeded() || reply.refusal().unknownMethod() }

func (e *ethProxy) filterReply(reply *message) bool {
	return e.takeList(reply, func(result *fields) error {
		if !e.hasSeedAt(result, 1) && e.hasSeedAt(result, 2) {
			result.next("job id")
		}
		return e.readJob(result)
	})
}

// takeList reads any list in a reply as a job, since pools push them under any id.
func (e *ethProxy) takeList(reply *message, readJob method) bool {
	if !isList(reply.Result) {
		return false
	}
	if err := readJob(readFields(reply.Result)); err != nil {
		e.ignore("a job", err)
	} else if i := e.requestOf(reply); i >= 0 && e.pending[i].share == nil {
		e.complete(i, reply) // the job is the answer to the login or to eth_getWork
	}
	return true
}

// notify takes a job that is pushed as [id, header, seed, target]. Pools that
// serve both dialects may also send NiceHash's, which has no target.
func (e *ethProxy) notify(params *fields) error {
	if !e.hasSeedAt(params, 2) {
		return params.err
	}
	params.next("job id")
	return e.readJob(params)
}

// readJob takes [header, seed, target], and any height or clean flag after them.
func (e *ethProxy) readJob(job *fields) error {
	header, seed, target := job.hash("header"), job.hash("seed"), job.boundary()
	if last := e.latestJob(); last != nil && headerOf(last) == header && last.Epoch.Seed == seed && last.Target == target {
		return job.err // a poll that has found nothing new
	}
	// Pools honour a block's earlier headers, so without a flag only a new height is clean.
	clean, flagged := job.cleanFlag()
	height := e.height
	if !flagged && job.more() {
		height = cmp.Or(scalar(job.next("height")), height)
	}
	stated := headerJob{id: idOfHeader(header), header: header, target: e.explicitTarget(target), clean: clean || height != e.height}
	if number, err := strconv.ParseUint(height, 0, 64); err == nil { // mining needs no height, so nonsense counts as none
		stated.height = number
	}
	err := e.issueBySeed(job, stated, seed)
	if err == nil {
		e.height = height
	}
	return err
}

// idOfHeader names a job that came without an id.
func idOfHeader(header [32]byte) jobID { return jobID{text: hex.EncodeToString(header[:4])} }

func (e *ethProxy) submitRequest(share work.Share) request {
	return e.rpc("eth_submitWork", solution(share)...)
}

func (e *ethProxy) readShareReply(share work.Share, reply *message) Outcome {
	return e.outcomeOrStale(share, reply)
}
