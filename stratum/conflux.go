package stratum

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lodeminer/lode/work"
)

// confluxStratum speaks the dialect of Conflux's node and its pools:
//
//	→ mining.subscribe [user, password]                   ← true
//	← mining.notify [job, height, header, bound], and at NiceHash "xn" beside the params
//	→ mining.submit [user, job, the whole nonce, header]  ← [true] or [false, reason]
//
// The height rises about twice a second, and pools go on paying for earlier jobs. So no
// job is clean, and it is left to the pool to call a share stale.
type confluxStratum struct{ headerBase }

func newConflux(s *session) protocol { return &confluxStratum{headerBase{session: s}} }

func (c *confluxStratum) methods() map[string]method {
	return map[string]method{"mining.notify": c.notify}
}

func (c *confluxStratum) startHandshake() {
	c.sendLoginFirst(asVersion2(call("mining.subscribe", c.pool.Login(), c.pool.Password)), func(reply *message) {
		if isList(reply.Result) {
			c.failHandshake(reply, errors.New("with a list, where Conflux's pools answer true"))
			return
		}
		c.finishHandshake()
		c.logIn()
	})
}

// filterReply turns a verdict that is a list into a plain yes or no, with its reason.
func (c *confluxStratum) filterReply(reply *message) bool {
	list := readFields(reply.Result)
	verdict := list.next("verdict")
	if _, isVerdict := flag(verdict); isVerdict {
		// The node ends a reason with the login, whose words could be taken for part of it.
		reason, _, _ := strings.Cut(scalar(list.next("reason")), " worker_id =")
		reply.Result = verdict
		if reason != "" {
			reply.Reject = encode(reason)
		}
	}
	return false
}

func (c *confluxStratum) notify(params *fields) error {
	job := headerJob{id: params.jobID(), height: params.height(true), header: params.hash("header")}
	job.target = c.explicitTarget(params.below(params.hexBound()))
	extranonce := c.extranonce
	if xn := params.call.Extranonce; !isNull(xn) {
		extranonce = readExtranonce(params.from(xn))
	}
	if err := c.findEpoch(params, &job); err != nil {
		return err
	}
	// The node names each job by its header, and numbers its notifications.
	number, _ := wholeNumber(params.call.ID)
	c.atNode = number > 0 && strings.EqualFold(job.id.text, fmt.Sprintf("%#x", job.header))
	if c.extranonce = extranonce; !c.repeats(job) {
		c.issueHeader(job)
	}
	return nil
}

func (c *confluxStratum) submitRequest(share work.Share) request {
	return asVersion2(callWith("mining.submit", quoted(c.pool.Login()), c.jobIDParam(share), quoted(nonceAndHeader(share)...)))
}

// readShareReply allows for MagicPool, which gives no reasons.
func (c *confluxStratum) readShareReply(share work.Share, reply *message) Outcome {
	return c.outcomeOrStale(share, reply)
}
