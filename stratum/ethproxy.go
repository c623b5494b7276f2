package stratum

import (
	"bytes"
	"encoding/hex"
	"errors"

	"github.com/lodeminer/lode/work"
)

// ethProxy speaks eth-proxy, which is a node's own calls over a socket:
//
//	→ eth_submitLogin [user, password]      ← true
//	→ eth_getWork []                        ← [header, seed, target, height], and again unasked
//	→ eth_submitWork [nonce, header, mix]   ← true
type ethProxy struct {
	ethashBase
	height string // of the last job, if the pool gives one
}

func newEthProxy(s *session) protocol { return &ethProxy{ethashBase: ethashBase{session: s}} }

func (*ethProxy) methods() map[string]method { return nil }

func (e *ethProxy) startHandshake() {
	user, _ := e.account()
	e.sendRequest(e.rpc("eth_submitLogin", user, e.pool.Password), func(reply *message) {
		if reply.refusal().unknownMethod() {
			e.failHandshake(reply, errors.New("not to a login"))
		} else if e.checkLogin(reply) {
			e.finishHandshake()
			e.logIn()
			e.sendOptional(e.rpc("eth_getWork"), e.noWork) // a pushed job will do as well
		}
	})
}

// noWork takes an answer to eth_getWork that is not a job.
func (e *ethProxy) noWork(reply *message) {
	if e.job == nil && (reply.succeeded() || reply.refusal().unknownMethod()) {
		e.failHandshake(reply, errors.New("not with a job"))
	} else {
		e.ignore("a reply with no work", errors.New(e.reason(reply)))
	}
}

// readJobReply reads any list as a job, since pools push them under any id.
func (e *ethProxy) readJobReply(reply *message) bool {
	if !bytes.HasPrefix(reply.Result, []byte("[")) {
		return false
	}
	e.cancelRequests("eth_getWork")
	if err := e.notify(readFields(reply.Result)); err != nil {
		e.ignore("a job", err)
	}
	return true
}

func (e *ethProxy) notify(result *fields) error {
	header, seed, target := result.hash("header"), result.hash("seed"), result.boundary()
	if last := e.job; last != nil && last.Ground.(*work.Seal).Header == header && last.Seed == seed && last.Target == target {
		return result.err // a poll that has found nothing new
	}
	height := ""
	if result.more() {
		height = scalar(result.next("height"))
	}
	// There is no clean flag, but pools honour a block's earlier headers.
	job := work.Job{ID: hex.EncodeToString(header[:4]), Seed: seed, Clean: height != e.height}
	err := e.issueSeal(result, job, header, e.explicitTarget(target))
	if err == nil {
		e.height = height
	}
	return err
}

func (e *ethProxy) submitRequest(share work.Share) request {
	return e.rpc("eth_submitWork", solution(share)...)
}

// readShareReply knows that these pools answer a stale share with a bare false.
func (e *ethProxy) readShareReply(share work.Share, reply *message) Outcome {
	if !reply.succeeded() && reply.refusal() == (refusal{}) && share.Template.Job != e.job {
		return Stale
	}
	return reply.outcome()
}
