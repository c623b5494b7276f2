package stratum

import (
	"fmt"
	"regexp"

	"github.com/lodeminer/lode/work"
)

const ethereumAddress = `0[xX][0-9a-fA-F]{40}`

// loginsOf matches an address and a worker. Only such a login is safe to split: other
// account names may themselves contain dots.
func loginsOf(address string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + address + `)\.([^/]+)$`)
}

var ethereumLogins = loginsOf(ethereumAddress)

// ethashBase is what the dialects of Ethash and of ProgPoW have in common.
type ethashBase struct {
	headerBase
	logins *regexp.Regexp // matches the logins that are an address and a worker
}

func newEthashBase(s *session) ethashBase { return ethashBase{headerBase{session: s}, ethereumLogins} }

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

// solution returns a share's nonce, header and mix hash.
func solution(share work.Share) []string {
	return append(nonceAndHeader(share), fmt.Sprintf("%#x", share.Proof))
}

// account splits the login into the two members that some pools want.
func (e *ethashBase) account() (user, worker string) {
	if match := e.logins.FindStringSubmatch(e.pool.Login()); match != nil {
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
