package localpool

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/lodeminer/lode/work"
)

// confluxStratum is the dialect of Conflux's node and its pools. It has no extranonce.
type confluxStratum struct{ *session }

func newConfluxStratum(s *session) dialect { return confluxStratum{s} }

func (confluxStratum) name() string { return string(work.ConfluxStratum) }

func (c confluxStratum) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.subscribe":
		if len(r.Params) != 2 {
			return nil, otherError("In Conflux's dialect, mining.subscribe takes a user and a password")
		}
		return true, c.login(r.Params.at(0), r.Params.at(1))
	case "mining.submit":
		if _, refused := c.submit(ctx, r.Params, c.decode); refused != nil {
			return list{false, refused.Message}, nil
		}
		return list{true}, nil
	}
	return nil, errUnknownMethod
}

// decode reads [user, job, nonce, header].
func (c confluxStratum) decode(p params) (share, *refusal) {
	nonce, okNonce := fromHex(p.at(2), "0x", 8)
	header, okHeader := fromHex(p.at(3), "0x", 32)
	j := c.job(p.at(1))
	switch {
	case workerName(p.at(0)) != c.worker:
		return share{}, errUnauthorized
	case !okNonce || !okHeader:
		return share{}, otherError("Malformed share: nonce and header are 0x and 16 and 64 hex digits")
	case j != nil && !slices.Equal(j.header(), header):
		return share{}, errWrongHeader
	}
	return c.headerShare(j, nonce, nil)
}

func (confluxStratum) reply(r request, result value, refused *refusal) message {
	return rpcReply(r, result, refused)
}

// announce numbers its notifications and leaves out the bound's leading zeros, as the node does.
func (c confluxStratum) announce(j *job) []message {
	notify := notification("mining.notify", j.id, strconv.FormatUint(j.height, 10), hex0x(j.header()), fmt.Sprintf("%#x", j.bound()))
	notify["id"] = c.issued
	return []message{notify}
}
