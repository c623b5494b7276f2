package localpool

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/lodeminer/lode/work"
)

// ethStratum1 is NiceHash's dialect.
type ethStratum1 struct{ stratumV1 }

func newEthStratum1(s *session) dialect { return &ethStratum1{stratumV1{session: s}} }

func (*ethStratum1) name() string { return string(work.NiceHash) }

func (e *ethStratum1) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.subscribe":
		e.subscribe()
		return list{list{"mining.notify", e.noncePrefix(), string(work.NiceHash)}, e.noncePrefix()}, nil
	case "mining.submit":
		return e.submit(ctx, r.Params, e.decode)
	}
	return e.common(r)
}

// decode reads [user, job, the rest of the nonce].
func (e *ethStratum1) decode(p params) (share, *refusal) {
	if workerName(p.at(0)) != e.worker {
		return share{}, errUnauthorized
	}
	return e.decodeSuffix(p.at(1), p.at(2))
}

func (e *ethStratum1) announce(j *job) []message {
	return e.notify(j, j.id, hex.EncodeToString(j.epoch.Seed[:]), hex.EncodeToString(j.header()), j.clean)
}

// ethStratum2 is the dialect of EIP-1571.
type ethStratum2 struct{ *session }

func newEthStratum2(s *session) dialect { return ethStratum2{s} }

func (ethStratum2) name() string { return string(work.EIP1571) }

func (e ethStratum2) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.hello": // its numbers are in hex
		return message{"proto": string(work.EIP1571), "encoding": "plain", "resume": "0", "timeout": "258", "maxerrors": "ffff", "node": "lode"}, nil
	case "mining.subscribe":
		return "s-" + e.noncePrefix(), nil
	case "mining.authorize":
		return e.token(), e.login(r.Params.at(0), r.Params.at(1))
	case "mining.submit":
		_, refused := e.submit(ctx, r.Params, e.decode)
		return nil, refused
	case "mining.hashrate", "mining.noop", "mining.bye":
		return nil, nil
	}
	return nil, errUnknownMethod
}

func (e ethStratum2) token() string { return "w-" + e.noncePrefix() }

// decode reads [job, the rest of the nonce, token].
func (e ethStratum2) decode(p params) (share, *refusal) {
	if p.at(2) != e.token() {
		return share{}, errUnauthorized
	}
	return e.decodeSuffix(p.at(0), p.at(1))
}

func (ethStratum2) reply(r request, result value, refused *refusal) message {
	switch {
	case refused == errUnauthorized:
		return message{"id": r.ID, "error": refusal{301, refused.Message}}
	case refused != nil:
		return message{"id": r.ID, "error": refusal{400, refused.Message}}
	case result != nil:
		return message{"id": r.ID, "result": result}
	}
	return message{"id": r.ID}
}

func (e ethStratum2) announce(j *job) []message {
	clean := "0"
	if j.clean {
		clean = "1"
	}
	notify := message{"method": "mining.notify", "params": list{j.id, fmt.Sprintf("%x", j.height), hex.EncodeToString(j.header()), clean}}
	if !j.clean && !j.retargeted {
		return []message{notify}
	}
	settings := message{
		"algo":       e.pool.config.Spec.Name,
		"epoch":      fmt.Sprintf("%x", j.epoch.Number),
		"target":     strings.TrimLeft(j.target.String(), "0"),
		"extranonce": e.noncePrefix(),
	}
	return []message{{"method": "mining.set", "params": settings}, notify}
}
