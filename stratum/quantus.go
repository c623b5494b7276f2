package stratum

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lodeminer/lode/work"
)

const (
	keepAliveMethod = "keepalived"
	// quantusKeepAlive is the period of keepAliveMethod, at a pool that offers it.
	quantusKeepAlive = time.Minute
)

// quantusNames are what a job may call its algorithm, if it names one.
var quantusNames = []string{"", "qpow-poseidon2", "qpow", "quantus"}

// quantusStratum speaks the dialect of Quantus's pools, whose params are objects:
//
//	→ login {login, pass, agent}     ← {id, status, extensions, job}
//	← job {clean_jobs, job}          a job is {job_id, mining_hash, extranonce, target, algo}
//	→ submit {id, job_id, nonce}     ← {status}
//	→ keepalived {id}                ← {status}
type quantusStratum struct {
	*session
	loginID    json.RawMessage // as the pool wrote it
	extranonce []byte          // the last job's
}

func newQuantus(s *session) protocol { return &quantusStratum{session: s} }

func (q *quantusStratum) methods() map[string]method { return map[string]method{"job": q.notify} }

func (q *quantusStratum) startHandshake() {
	login := members{"login": encode(q.pool.Login()), "pass": encode(q.pool.Password), "agent": encode(q.options.Agent)}
	q.sendLoginFirst(callByName("login", login), q.admitted)
}

func (q *quantusStratum) admitted(reply *message) {
	var result struct{ ID, Extensions, Job json.RawMessage }
	if json.Unmarshal(reply.Result, &result) != nil || !wantsResponse(result.ID) {
		q.failHandshake(reply, fmt.Errorf("not with a login id of up to %d bytes", maxID))
		return
	}
	q.loginID = result.ID
	q.finishHandshake() // Any job that came before the reply is older than the reply's job.
	if !isNull(result.Job) {
		if err := q.readJob(result.Job, nil); err != nil {
			q.ignore("a job", err)
		}
	}
	q.logIn()
	if bytes.Contains(result.Extensions, []byte(`"keepalive"`)) {
		q.pingWhenQuiet(quantusKeepAlive, callByName(keepAliveMethod, members{"id": q.loginID}))
	}
}

// filterReply takes the answer to keepAliveMethod, whose status would read as a refusal.
func (q *quantusStratum) filterReply(reply *message) bool {
	alive := strings.EqualFold(reply.status(), keepAliveMethod)
	if alive {
		q.cancelRequests(keepAliveMethod)
	}
	return alive
}

// notify also takes a job that is the params themselves, as Monero's pools send it.
func (q *quantusStratum) notify(params *fields) error {
	var wrapper struct {
		Job   json.RawMessage
		Clean json.RawMessage `json:"clean_jobs"`
	}
	job := params.next("job")
	if json.Unmarshal(job, &wrapper) == nil && !isNull(wrapper.Job) {
		job = wrapper.Job
	}
	return q.readJob(job, wrapper.Clean)
}

// readJob goes by the target, and not by the difficulty beside it. Without a flag,
// a new header is clean.
func (q *quantusStratum) readJob(object, cleanFlag json.RawMessage) error {
	var given members
	if json.Unmarshal(object, &given) != nil {
		return q.refuseJob(errors.New("its job is not an object"))
	}
	f, rules := new(fields), q.options.Rules
	algorithm := scalar(given["algo"])
	f.require(slices.Contains(quantusNames, strings.ToLower(algorithm)), "algorithm", fmt.Sprintf("%.32q, not Quantus's", q.redact(algorithm)))
	id, header := f.from(given["job_id"]).jobID(), f.from(given["mining_hash"]).hash("mining_hash")
	target := f.below(f.from(given["target"]).wideBound())
	space := &work.LongNonce{Header: header[:], Extranonce: q.extranonce, Layout: rules.Nonce}
	if extranonce := given["extranonce"]; !isNull(extranonce) {
		space.Extranonce = f.from(extranonce).bytes("extranonce")
		f.require(len(space.Extranonce) <= rules.Nonce.Lead, "extranonce", fmt.Sprintf("longer than %d bytes", rules.Nonce.Lead))
	}
	if f.err != nil {
		return q.refuseJob(f.err)
	}

	clean, flagged := flag(cleanFlag)
	if last := q.latestJob(); !flagged && last != nil {
		clean = !bytes.Equal(last.Space.(*work.LongNonce).Header, space.Header)
	}
	q.extranonce, q.next = space.Extranonce, q.explicitTarget(target)
	q.issue(id, work.Job{Space: space, Clean: clean})
	return nil
}

func (q *quantusStratum) submitRequest(share work.Share) request {
	return callByName("submit", members{"id": q.loginID, "job_id": q.jobIDParam(share)[0], "nonce": encode(hex.EncodeToString(share.Proof))})
}
