package localpool

import (
	"context"
	"encoding/hex"
	"strings"

	"github.com/lodeminer/lode/work"
)

// ergoBlockVersion goes in each job, though it does not enter the hash.
const ergoBlockVersion = 3

// ergoStratum is the dialect of Ergo's pools.
type ergoStratum struct{ stratumV1 }

func newErgoStratum(s *session) dialect { return &ergoStratum{stratumV1{session: s}} }

func (*ergoStratum) name() string { return string(work.ErgoStratum) }

func (e *ergoStratum) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.subscribe":
		return list{e.subscribe(), e.noncePrefix(), 8 - len(e.noncePrefix())/2}, nil
	case "mining.submit":
		return e.submit(ctx, r.Params, e.decode)
	}
	return e.common(r)
}

// decode reads [user, job, the rest of the nonce, time, the whole nonce]. Real pools
// read either form of the nonce, so the two must agree.
func (e *ergoStratum) decode(p params) (share, *refusal) {
	switch {
	case workerName(p.at(0)) != e.worker:
		return share{}, errUnauthorized
	case !strings.EqualFold(p.at(4), e.noncePrefix()+p.at(2)):
		return share{}, otherError("Malformed share: the whole nonce is not the extranonce and the rest")
	}
	return e.decodeSuffix(p.at(1), p.at(2))
}

// announce states difficulty 1, which is right for a miner that multiplies the target by it
// and for a miner that does not.
func (*ergoStratum) announce(j *job) []message {
	notify := notification("mining.notify", j.id, j.height, hex.EncodeToString(j.header()), "", "",
		ergoBlockVersion, j.bound().String(), "", j.clean)
	if j.retargeted {
		return []message{notification("mining.set_difficulty", 1), notify}
	}
	return []message{notify}
}
