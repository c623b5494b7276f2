package stratum

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/lodeminer/lode/work"
)

// nonceDigits is the length of a nonce in hex. A pool may fix all but one.
const nonceDigits = 16

// addressAndWorker matches the only login that is safe to split: other account
// names may have dots of their own.
var addressAndWorker = regexp.MustCompile(`^(0[xX][0-9a-fA-F]{40})\.([^/]+)$`)

// ethashBase is what the dialects of the [work.Seals] family have in common,
// and those of [work.ProgramSeals] build on.
type ethashBase struct {
	*session
	extranonce work.Seal // the next job's, without its header
	suspected  bool
}

// issueSeal completes a job that was read from params, unless those had a fault
// or its seed is of no known epoch: nothing must be built for such a one.
func (e *ethashBase) issueSeal(params *fields, id jobID, job work.Job, header [32]byte, target shareTarget) error {
	err := params.err
	if err == nil {
		err = e.checkSeed(job.Seed)
	}
	if err != nil {
		return e.refuseJob(err)
	}
	job.Ground = &work.Seal{Header: header, Prefix: e.extranonce.Prefix, PrefixBits: e.extranonce.PrefixBits}
	e.next = target
	e.issue(id, job)
	return nil
}

// refuseJob notes the fault of a job, and returns it.
func (e *ethashBase) refuseJob(fault error) error {
	e.jobFault = fault
	e.suspectDialect(fmt.Errorf("it sent a job, but %w; is it a pool for another algorithm?", fault))
	return fault
}

func (e *ethashBase) checkSeed(seed work.Seed) (err error) {
	if e.job == nil || e.job.Seed != seed {
		_, err = e.options.Rules.Epoch(seed)
	}
	return err
}

// suspectDialect makes detection move on after a fault, unless a good job
// follows. Some dialects log in alike, and differ only in their jobs.
func (e *ethashBase) suspectDialect(fault error) {
	if !e.detecting() || e.suspected {
		return
	}
	e.suspected = true
	e.after(detectTimeout, func() {
		if e.job == nil {
			e.fail(fmt.Errorf("%w: %w", errWrongDialect, fault))
		}
	})
}

func (e *ethashBase) setExtranonce(params *fields) error {
	if extranonce := readExtranonce(params); params.err == nil {
		e.extranonce = extranonce
	}
	return params.err
}

// readExtranonce counts digits rather than bytes, since there may be three.
func readExtranonce(params *fields) work.Seal {
	digits := params.digits("extranonce")
	params.require(len(digits) < nonceDigits, "extranonce", "as long as a nonce")
	if params.err != nil {
		return work.Seal{}
	}
	prefix, _ := strconv.ParseUint("0"+digits, 16, 64)
	bits := 4 * len(digits)
	return work.Seal{Prefix: prefix << (64 - bits), PrefixBits: bits}
}

// nonceSuffix returns the digits of a share's nonce that the pool left open.
func nonceSuffix(share work.Share) string {
	return fmt.Sprintf("%016x", share.Nonce)[share.Template.Ground.(*work.Seal).PrefixBits/4:]
}

// solution returns a share's nonce, header and mix hash.
func solution(share work.Share) []string {
	header := share.Template.Message[:len(work.Seal{}.Header)]
	return []string{fmt.Sprintf("0x%016x", share.Nonce), fmt.Sprintf("%#x", header), fmt.Sprintf("%#x", share.Proof)}
}

// account splits the login into the two members that some pools want.
func (e *ethashBase) account() (user, worker string) {
	if match := addressAndWorker.FindStringSubmatch(e.pool.Login()); match != nil {
		return match[1], match[2]
	}
	return e.pool.Login(), ""
}

// rpc returns a JSON-RPC 2.0 request that names the worker.
func (e *ethashBase) rpc(method string, params ...string) request {
	return e.asRPC(call(method, params...))
}

func (e *ethashBase) asRPC(r request) request {
	r.Version = "2.0"
	_, r.Worker = e.account()
	return r
}

// hashrateRequest writes no leading zeros, which go-ethereum refuses.
func (e *ethashBase) hashrateRequest(rate uint64) request {
	return e.rpc("eth_submitHashrate", fmt.Sprintf("%#x", rate), fmt.Sprintf("%#x", e.hashrateID))
}
