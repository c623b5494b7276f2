package localpool

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// header returns a job's header hash. Some dialects name a job by nothing else,
// so the header depends on the target; miners at one difficulty have the same header.
func (j *job) header() []byte {
	header := sha256.Sum256(slices.Concat(j.salt[:], j.target[:]))
	return header[:]
}

// noncePrefix returns the leading hex digits of this session's nonces.
func (s *session) noncePrefix() string { return fmt.Sprintf("%06x", s.extranonce&0xffffff) }

// decodeSuffix reads a share that is a job's ID and the rest of a nonce.
func (s *session) decodeSuffix(id, suffix string) (share, *refusal) {
	nonce, ok := fromHex(s.noncePrefix()+suffix, "", 8)
	if !ok {
		return share{}, otherError("Malformed share: the extranonce leaves 10 hex digits of the nonce")
	}
	return s.headerShare(s.job(id), nonce, nil)
}

// decodeSolution reads a share that is [nonce, header, mix hash].
func (s *session) decodeSolution(p params) (share, *refusal) {
	nonce, okNonce := fromHex(p.at(0), "0x", 8)
	header, okHeader := fromHex(p.at(1), "0x", 32)
	mix, okMix := fromHex(p.at(2), "0x", 32)
	if !okNonce || !okHeader || !okMix {
		return share{}, otherError("Malformed share: nonce, header and mix hash are 0x and 16, 64 and 64 hex digits")
	}
	return s.headerShare(s.find(func(j *job) bool { return slices.Equal(j.header(), header) }), nonce, mix)
}

func (s *session) headerShare(j *job, nonce, mix []byte) (share, *refusal) {
	if j == nil {
		return share{}, errStale
	}
	message := s.pool.config.Spec.Rules.Message(j.header(), j.height)
	return share{job: j, message: message, nonce: binary.BigEndian.Uint64(nonce), proof: mix}, nil
}

func hex0x(data []byte) string { return "0x" + hex.EncodeToString(data) }

// ethProxy is the eth-proxy dialect. HTTP getwork is the same calls, polled.
type ethProxy struct{ *session }

func newEthProxy(s *session) dialect { return ethProxy{s} }

func (ethProxy) name() string { return "eth-proxy" }

func (e ethProxy) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "eth_submitLogin":
		refused := e.login(strings.Trim(r.Params.at(0)+"."+r.Worker, "."), r.Params.at(1))
		e.issueJob() // the first job is not pushed: the miner asks
		return refused == nil, refused
	case "eth_getWork":
		if e.worker == "" {
			return nil, errUnauthorized
		}
		e.issueJob()
		return e.work(e.newest()), nil
	case "eth_submitWork":
		return e.submit(ctx, r.Params, e.decodeSolution)
	case "eth_submitHashrate":
		return true, nil
	}
	return nil, errUnknownMethod
}

func (ethProxy) reply(r request, result value, refused *refusal) message {
	return rpcReply(r, result, refused)
}

func (e ethProxy) announce(j *job) []message {
	return []message{{"id": 0, "jsonrpc": "2.0", "result": e.work(j)}}
}

func (ethProxy) work(j *job) list {
	return list{hex0x(j.header()), hex0x(j.epoch.Seed[:]), hex0x(j.target[:]), fmt.Sprintf("%#x", j.height)}
}

// ethPlain is ethminer's plain stratum.
type ethPlain struct{ stratumV1 }

func newEthPlain(s *session) dialect { return &ethPlain{stratumV1{session: s}} }

func (*ethPlain) name() string { return "plain stratum" }

func (e *ethPlain) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.subscribe":
		e.subscribe()
		return true, nil
	case "mining.submit": // [user, job, nonce, header, mix hash]
		return e.submit(ctx, r.Params[min(2, len(r.Params)):], e.decodeSolution)
	}
	return e.common(r)
}

func (*ethPlain) announce(j *job) []message {
	return []message{notification("mining.notify", j.id, hex0x(j.header()), hex0x(j.epoch.Seed[:]), hex0x(j.target[:]), j.clean)}
}
