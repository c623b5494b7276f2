package localpool

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/lodeminer/lode/work"
)

// quantusStratum is the dialect of Quantus's pools, whose params are objects.
type quantusStratum struct{ *session }

// quantusParams has the members of every call's params.
type quantusParams struct {
	Login, Pass string
	ID, Nonce   string
	Job         string `json:"job_id"`
}

func newQuantusStratum(s *session) dialect { return quantusStratum{s} }

func (quantusStratum) name() string { return string(work.QuantusStratum) }

func (q quantusStratum) call(ctx context.Context, r request) (value, *refusal) {
	var given quantusParams
	malformed := json.Unmarshal([]byte(r.Params.at(0)), &given) != nil
	switch r.Method {
	case "login":
		if malformed {
			return nil, otherError("The params of a login are an object of strings")
		}
		if refused := q.login(given.Login, given.Pass); refused != nil {
			return nil, refused
		}
		q.issueJob() // The first job goes in the reply.
		return message{"id": q.loginID(), "status": "OK", "extensions": list{"keepalive"}, "job": q.describe(q.newest())}, nil
	case "submit":
		_, refused := q.submit(ctx, r.Params, func(params) (share, *refusal) { return q.decode(given) })
		return message{"status": "OK"}, refused
	case "keepalived":
		return message{"status": "KEEPALIVED"}, nil
	}
	return nil, errUnknownMethod
}

// prefix returns the leading bytes of this session's nonces.
func (q quantusStratum) prefix() []byte { return binary.BigEndian.AppendUint32(nil, q.extranonce) }

func (q quantusStratum) loginID() string { return fmt.Sprintf("login-%x", q.prefix()) }

// decode takes any nonce that starts with the prefix, whatever its layout: step 0 of a
// template leaves its nonce as it is.
func (q quantusStratum) decode(given quantusParams) (share, *refusal) {
	size := q.pool.config.Spec.Rules.Nonce.Size()
	nonce, ok := fromHex(given.Nonce, "", size)
	j := q.job(given.Job)
	switch {
	case given.ID != q.loginID():
		return share{}, errUnauthorized
	case !ok:
		return share{}, otherError(fmt.Sprintf("Malformed share: the nonce is %d hex digits", 2*size))
	case !bytes.HasPrefix(nonce, q.prefix()):
		return share{}, errWrongPrefix
	case j == nil:
		return share{}, errStale
	}
	return share{job: j, message: slices.Concat(j.header(), nonce)}, nil
}

func (quantusStratum) reply(r request, result value, refused *refusal) message {
	return rpcReply(r, result, refused)
}

func (q quantusStratum) announce(j *job) []message {
	return []message{{"jsonrpc": "2.0", "method": "job", "params": message{"clean_jobs": j.clean, "job": q.describe(j)}}}
}

// describe gives a target of 512 bits, whose low half is zero: the pool compares only the top half.
func (q quantusStratum) describe(j *job) message {
	return message{
		"algo":        "qpow-poseidon2",
		"job_id":      j.id,
		"mining_hash": hex.EncodeToString(j.header()),
		"extranonce":  hex.EncodeToString(q.prefix()),
		"target":      fmt.Sprintf("%064x%064x", j.bound(), 0),
		"difficulty":  uint64(min(math.Round(j.target.Hashes()), math.MaxInt64)),
	}
}
