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

var sealFamily = family{
	dialect: sealDialect,
	polled:  func(s *session) dialect { return getwork{ethProxy{s}} },
	check: func(c Config) error {
		_, err := c.Spec.Rules.Seed(c.Epoch)
		return err
	},
}

func sealDialect(s *session, first request) dialect {
	switch {
	case first.Method == "mining.hello":
		return ethStratum2{s}
	case strings.HasPrefix(first.Method, "eth_"):
		return ethProxy{s}
	case first.Params.at(1) == ethStratum1Name:
		return &ethStratum1{stratumV1{session: s}}
	}
	return &ethPlain{stratumV1{session: s}}
}

// header returns a job's header hash. Some dialects name a job by nothing else,
// so it depends on the target; miners at one difficulty have the same header.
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
	return sealShare(s.job(id), nonce, nil)
}

// decodeSeal reads a share that is [nonce, header, mix hash].
func (s *session) decodeSeal(p params) (share, *refusal) {
	nonce, okNonce := fromHex(p.at(0), "0x", 8)
	header, okHeader := fromHex(p.at(1), "0x", 32)
	mix, okMix := fromHex(p.at(2), "0x", 32)
	if !okNonce || !okHeader || !okMix {
		return share{}, otherError("Malformed share: nonce, header and mix hash are 0x and 16, 64 and 64 hex digits")
	}
	return sealShare(s.find(func(j *job) bool { return slices.Equal(j.header(), header) }), nonce, mix)
}

func sealShare(j *job, nonce, mix []byte) (share, *refusal) {
	if j == nil {
		return share{}, errStale
	}
	return share{job: j, message: j.header(), nonce: binary.BigEndian.Uint64(nonce), proof: mix}, nil
}

func hex0x(data []byte) string { return "0x" + hex.EncodeToString(data) }

// ethProxy is the eth-proxy dialect. HTTP getwork is the same calls, polled.
type ethProxy struct{ *session }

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
		return e.submit(ctx, r.Params, e.decodeSeal)
	case "eth_submitHashrate":
		return true, nil
	}
	return nil, errUnknownMethod
}

func (ethProxy) reply(r request, result value, refused *refusal) message {
	if refused != nil {
		return message{"id": r.ID, "jsonrpc": "2.0", "error": refused}
	}
	return message{"id": r.ID, "jsonrpc": "2.0", "result": result}
}

func (e ethProxy) announce(j *job) []message {
	return []message{{"id": 0, "jsonrpc": "2.0", "result": e.work(j)}}
}

func (ethProxy) work(j *job) list {
	return list{hex0x(j.header()), hex0x(j.epoch.seed[:]), hex0x(j.target[:]), fmt.Sprintf("%#x", j.height)}
}

// ethPlain is ethminer's plain stratum.
type ethPlain struct{ stratumV1 }

func (*ethPlain) name() string { return "plain stratum" }

func (e *ethPlain) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.subscribe":
		e.subscribe()
		return true, nil
	case "mining.submit": // [user, job, nonce, header, mix hash]
		return e.submit(ctx, r.Params[min(2, len(r.Params)):], e.decodeSeal)
	}
	return e.common(r)
}

func (*ethPlain) announce(j *job) []message {
	return []message{notification("mining.notify", j.id, hex0x(j.header()), hex0x(j.epoch.seed[:]), hex0x(j.target[:]), j.clean)}
}
