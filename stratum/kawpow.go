package stratum

import (
	"encoding/json"

	"github.com/lodeminer/lode/work"
)

// kawpowStratum speaks the dialect of KawPow's pools and its relatives':
//
//	→ mining.subscribe [agent]            ← [subscriptions, extranonce]
//	→ mining.authorize [user, password]   ← true
//	← mining.set_target [target]
//	← mining.notify [job, header, seed, target, clean, height, bits]
//	→ mining.submit [user, job, nonce, header, mix]
//
// The nonce is whole, extranonce included. Pools cut two characters off it and
// off the two hashes without looking, so each needs its 0x.
type kawpowStratum struct {
	ethashBase
	jobTarget  shareTarget // the target that the last job came with
	poolTarget shareTarget // the target of the last mining.set_target
}

func newKawPow(s *session) protocol {
	return &kawpowStratum{ethashBase: newEthashBase(s)}
}

func (k *kawpowStratum) methods() map[string]method {
	return map[string]method{
		"mining.notify":         k.notify,
		"mining.set_target":     k.setTarget,
		"mining.set_extranonce": k.setExtranonce,
		// This is Miningcore's answer to a call that it does not know, so a reply would draw another.
		"client.mining.unknown": func(*fields) error { return nil },
	}
}

func (k *kawpowStratum) startHandshake() { k.subscribe(k.subscribed) }

func (k *kawpowStratum) subscribed(reply *message) {
	result := readFields(reply.Result)
	result.next("subscription")
	// A bare yes leaves the whole nonce to the miner. It does not tell dialects apart.
	if reply.succeeded() && !k.detecting() {
		result = new(fields).from(json.RawMessage(`""`))
	}
	if err := k.setExtranonce(result.orEmpty()); err != nil || reply.refused() {
		k.failHandshake(reply, err)
		return
	}
	k.finishHandshake()
	k.authorize("", k.subscribeToExtranonce)
}

// setTarget holds shares to the harder of the new target and the job's target, until
// the next job. Miningcore sends a target alone, and enforces it at once.
func (k *kawpowStratum) setTarget(params *fields) error {
	target := params.fullTarget()
	if params.err != nil {
		return params.err
	}
	k.poolTarget = k.explicitTarget(target)
	k.next, k.enforcement = k.jobTarget, enforcedAtOnce
	if k.poolTarget.difficulty > k.jobTarget.difficulty {
		k.next = k.poolTarget
	}
	k.reissue(k.next)
	return nil
}

func (k *kawpowStratum) notify(params *fields) error {
	job := headerJob{id: params.jobID(), header: params.hash("header"), poolSeed: readSeed(params), target: k.poolTarget}
	if k.poolTarget.difficulty == 0 || !params.skipEmpty() {
		job.target = k.explicitTarget(params.boundary())
	}
	job.clean = readCleanBeforeHeight(params)
	job.height = k.readHeight(params, job.poolSeed)
	job.bits = params.optionalBits()
	if err := k.issueByHeight(params, job); err != nil {
		return err
	}
	k.jobTarget = job.target
	if !k.enforcesAtOnce {
		k.enforcement = enforcementUnknown
	}
	return nil
}

// readCleanBeforeHeight allows the flag to be empty, or left out if the height is
// then the only number.
func readCleanBeforeHeight(params *fields) bool {
	if params.skipEmpty() || !params.more() {
		return false
	}
	clean, ok := flag(params.rest[0])
	if !ok && isNumber(params.rest[0]) && (len(params.rest) == 1 || !isNumber(params.rest[1])) {
		return false
	}
	params.next("clean flag")
	params.require(ok, "clean flag", "not true or false")
	return clean
}

func (k *kawpowStratum) submitRequest(share work.Share) request {
	return callWith("mining.submit", quoted(k.pool.Login()), k.jobIDParam(share), quoted(solution(share)...))
}
