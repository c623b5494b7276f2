package stratum

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/lodeminer/lode/work"
)

// nonceDigits is the length of a nonce in hex. A pool may fix all but one digit.
const nonceDigits = 16

const ethereumAddress = `0[xX][0-9a-fA-F]{40}`

// loginsOf matches an address and a worker. Only such a login is safe to split: other
// account names may themselves contain dots.
func loginsOf(address string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + address + `)\.([^/]+)$`)
}

var ethereumLogins = loginsOf(ethereumAddress)

// ethashBase is what the dialects of the family [work.Headers] have in common.
type ethashBase struct {
	*session
	extranonce work.NoncePrefix // for the next job
	// logins matches the logins that are an address and a worker. If it is nil, they are Ethereum's.
	logins *regexp.Regexp
}

// A headerJob is a job as these dialects state it.
type headerJob struct {
	id       jobID
	header   [32]byte
	height   uint64
	epoch    work.Epoch
	poolSeed *work.Seed // as in [work.Job]
	target   shareTarget
	bits     blockBits
	clean    bool
}

// issueBySeed issues a job that was read from params, in the epoch of a seed. It
// refuses the job if params had a fault or the seed is of no known epoch.
func (e *ethashBase) issueBySeed(params *fields, job headerJob, seed work.Seed) error {
	err := params.err
	if err == nil {
		job.epoch, err = e.epochOfSeed(seed)
	}
	if err != nil {
		return e.refuseJob(err)
	}
	e.issueHeader(job)
	return nil
}

// issueHeader issues a job that has been checked.
func (e *ethashBase) issueHeader(job headerJob) {
	e.next, e.bits = job.target, job.bits
	e.issue(job.id, e.toJob(job))
}

func (e *ethashBase) toJob(job headerJob) work.Job {
	space := &work.Header{Message: e.options.Rules.Message(job.header[:], job.height), Prefix: e.extranonce}
	return work.Job{Height: job.height, Epoch: job.epoch, PoolSeed: job.poolSeed, Space: space, Clean: job.clean}
}

// headerOf returns a job's header hash, with which its message starts.
func headerOf(job *work.Job) [32]byte { return [32]byte(job.Space.(*work.Header).Message) }

// repeats reports whether a job says nothing that the last job did not.
func (e *ethashBase) repeats(job headerJob) bool {
	last := e.latestJob()
	return last != nil && last.ID == job.id.text && last.Height == job.height && last.Target == job.target.target &&
		headerOf(last) == job.header && last.Space.(*work.Header).Prefix == e.extranonce
}

// epochOfSeed spares the search for a seed that has not changed.
func (e *ethashBase) epochOfSeed(seed work.Seed) (work.Epoch, error) {
	if e.job != nil && e.job.Epoch.Seed == seed {
		return e.job.Epoch, nil
	}
	return e.options.Rules.Epochs.OfSeed(seed)
}

// hasSeedAt reports whether field i of a job is a known seed, with a target after
// it. That tells whether the job starts with an id, which may look like a header.
func (e *ethashBase) hasSeedAt(job *fields, i int) bool {
	if len(job.rest) <= i {
		return false
	}
	rest := &fields{rest: job.rest[i:]}
	seed, _ := rest.hash("seed"), rest.boundary()
	if rest.err != nil {
		return false
	}
	_, err := e.epochOfSeed(seed)
	return err == nil
}

func (e *ethashBase) setExtranonce(params *fields) error {
	if extranonce := readExtranonce(params); params.err == nil {
		e.extranonce = extranonce
	}
	return params.err
}

// readExtranonce counts digits rather than bytes, since their number may be odd.
func readExtranonce(params *fields) work.NoncePrefix {
	digits := params.digits("extranonce")
	params.require(len(digits) < nonceDigits, "extranonce", "as long as a nonce")
	if params.err != nil {
		return work.NoncePrefix{}
	}
	prefix, _ := strconv.ParseUint("0"+digits, 16, 64)
	bits := 4 * len(digits)
	return work.NoncePrefix{Value: prefix << (64 - bits), Bits: bits}
}

// nonceSuffix returns the digits of a share's nonce that the pool left open.
func nonceSuffix(share work.Share) string {
	return fmt.Sprintf("%016x", share.Nonce)[share.Template.Space.(*work.Header).Prefix.Bits/4:]
}

// nonceAndHeader returns a share's whole nonce and its header, each after 0x.
func nonceAndHeader(share work.Share) []string {
	return []string{fmt.Sprintf("0x%016x", share.Nonce), fmt.Sprintf("%#x", headerOf(share.Template.Job))}
}

// solution returns a share's nonce, header and mix hash.
func solution(share work.Share) []string {
	return append(nonceAndHeader(share), fmt.Sprintf("%#x", share.Proof))
}

// account splits the login into the two members that some pools want.
func (e *ethashBase) account() (user, worker string) {
	if match := cmp.Or(e.logins, ethereumLogins).FindStringSubmatch(e.pool.Login()); match != nil {
		return match[1], match[2]
	}
	return e.pool.Login(), ""
}

// rpc returns a JSON-RPC 2.0 request that names the worker.
func (e *ethashBase) rpc(method string, params ...string) request {
	return e.asRPC(call(method, params...))
}

func (e *ethashBase) asRPC(r request) request {
	_, r.Worker = e.account()
	return asVersion2(r)
}

// hashrateRequest writes no leading zeros, which go-ethereum refuses.
func (e *ethashBase) hashrateRequest(rate uint64) request {
	return e.rpc("eth_submitHashrate", fmt.Sprintf("%#x", rate), fmt.Sprintf("%#x", e.hashrateID))
}
