package localpool

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"
)

// kawpowStratum is the dialect of KawPow's pools and its relatives'.
type kawpowStratum struct{ stratumV1 }

func newKawPowStratum(s *session) dialect { return &kawpowStratum{stratumV1{session: s}} }

func (*kawpowStratum) name() string { return "KawPow Stratum" }

func (k *kawpowStratum) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.subscribe":
		k.subscribe()
		return list{nil, k.noncePrefix()}, nil
	case "mining.submit":
		return k.submit(ctx, r.Params, k.decode)
	}
	return k.common(r)
}

// decode reads [user, job, nonce, header, mix hash].
func (k *kawpowStratum) decode(p params) (share, *refusal) {
	if workerName(p.at(0)) != k.worker {
		return share{}, errUnauthorized
	}
	sh, refused := k.decodeSolution(p[min(2, len(p)):])
	named := k.job(p.at(1))
	switch {
	case refused != nil && refused != errStale:
		return share{}, refused
	case named == nil:
		return share{}, errStale
	case refused != nil || named.template != sh.job.template || named.target != sh.job.target:
		return share{}, errWrongHeader
	case !strings.HasPrefix(fmt.Sprintf("%016x", sh.nonce), k.noncePrefix()):
		return share{}, errWrongPrefix
	}
	return sh, nil
}

func (*kawpowStratum) announce(j *job) []message {
	notify := notification("mining.notify", j.id, hex.EncodeToString(j.header()), hex.EncodeToString(j.epoch.Seed[:]),
		j.target.String(), j.clean, j.height, fmt.Sprintf("%08x", blockBits))
	if j.retargeted {
		return []message{notification("mining.set_target", j.target.String()), notify}
	}
	return []message{notify}
}
