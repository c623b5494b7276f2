package localpool

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

var programFamily = family{
	dialect: func(s *session, first request) dialect {
		if strings.HasPrefix(first.Method, "eth_") {
			return programProxy{ethProxy{s}}
		}
		return &kawpowStratum{stratumV1{session: s}}
	},
	check: func(c Config) error {
		if c.Height != 0 && c.Epoch != 0 {
			return errors.New("give a height or an epoch, not both")
		}
		if _, err := c.Spec.Rules.Seed(c.Epoch); err != nil {
			return err
		}
		_, err := c.Spec.Rules.SeedAt(c.firstHeight())
		return err
	},
}

// decodeProgramSeal reads a share that is [nonce, header, mix hash]. The height,
// which chooses the program, is hashed with the header.
func (s *session) decodeProgramSeal(p params) (share, *refusal) {
	sh, refused := s.decodeSeal(p)
	if refused == nil {
		sh.message = binary.LittleEndian.AppendUint64(sh.message, sh.job.height)
	}
	return sh, refused
}

// kawpowStratum is the dialect of KawPow's pools and its relatives'.
type kawpowStratum struct{ stratumV1 }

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
	sh, refused := k.decodeProgramSeal(p[min(2, len(p)):])
	named := k.job(p.at(1))
	switch {
	case refused != nil && refused != errStale:
		return share{}, refused
	case named == nil:
		return share{}, errStale
	case refused != nil || named.template != sh.job.template || named.target != sh.job.target:
		return share{}, otherError("Invalid share: the header hash is not its job's")
	case !strings.HasPrefix(fmt.Sprintf("%016x", sh.nonce), k.noncePrefix()):
		return share{}, otherError("Invalid share: the nonce does not start with the extranonce")
	}
	return sh, nil
}

func (*kawpowStratum) announce(j *job) []message {
	notify := notification("mining.notify", j.id, hex.EncodeToString(j.header()), hex.EncodeToString(j.epoch.seed[:]),
		j.target.String(), j.clean, j.height, fmt.Sprintf("%08x", blockBits))
	if j.retargeted {
		return []message{notification("mining.set_target", j.target.String()), notify}
	}
	return []message{notify}
}

// programProxy is eth-proxy as Zano's node speaks it.
type programProxy struct{ ethProxy }

func (e programProxy) call(ctx context.Context, r request) (value, *refusal) {
	if r.Method == "eth_submitWork" {
		return e.submit(ctx, r.Params, e.decodeProgramSeal)
	}
	return e.ethProxy.call(ctx, r)
}
