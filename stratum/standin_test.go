package stratum

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/reject"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// A standIn follows the rules of one pool's software, for pools that a test cannot run.
type standIn struct {
	spec  *kernels.Spec
	login string
	edit  func(*Pool) // what the user must set for this pool; may be nil

	// answer returns the members of the reply to a request, or silence.
	answer func(v *visit, request *message) string
	// notify returns the messages that announce a job.
	notify func(v *visit, job poolJob) string

	// These are what lode should make of the answers to a weak share, a repeated share, and
	// a share for the block before.
	weak, repeated status.RejectReason
	late           Outcome
}

// A poolJob is a job as the pool knows it.
type poolJob struct {
	id     string
	height uint64
	header [32]byte
}

// standInBound lets one hash in four be a share.
var standInBound = new(big.Int).Lsh(big.NewInt(1), 254)

// A visit is one session at a stand-in.
type visit struct {
	*testSession
	standIn
	manager   *work.Manager
	heard     int // how many of the session's lines have been answered
	admitted  bool
	announced int // how many of the jobs
	given     []poolJob
	seen      map[work.Hash]bool
}

// newVisit points a miner with some rules at a stand-in, and lets it log in.
func newVisit(t *testing.T, pool standIn, rules work.Rules) *visit {
	edit := func(p *Pool) {
		if p.User = pool.login; pool.edit != nil {
			pool.edit(p)
		}
	}
	v := &visit{testSession: newTestSession(t, "h:1", rules, edit), standIn: pool, manager: work.NewManager(), seen: map[work.Hash]bool{}}
	v.onJob = v.manager.Set
	v.newBlock()
	return v
}

func (v *visit) newest() poolJob { return v.given[len(v.given)-1] }

func (v *visit) newBlock() {
	n := len(v.given)
	v.given = append(v.given, poolJob{fmt.Sprint("job", n), 1_950_000 + uint64(n), sha256.Sum256([]byte{byte(n)})})
	v.serve()
}

// serve answers every request that the session has sent, and announces any new job.
func (v *visit) serve() {
	for ; v.heard < len(v.sent) && v.end == nil; v.heard++ {
		request, _ := decode([]byte(v.sent[v.heard]))
		if members := v.standIn.answer(v, request); members != silence {
			v.hear(fmt.Sprintf(`{"id":%s,%s}`, request.ID, members))
		}
	}
	if v.admitted && v.announced < len(v.given) {
		v.announced = len(v.given)
		v.hear(v.notify(v, v.newest()))
	}
}

// A fault is what a pool finds wrong with a share.
type fault int

const (
	noFault fault = iota
	malformedShare
	staleShare
	weakShare
	repeatedShare
)

// dataset is tiny and the same at every height, to keep the tests quick.
func (v *visit) dataset() *kernels.Dataset { return v.spec.Known().Dataset }

// check hashes a nonce, in hex, with the header of one of the last live jobs that matches.
func (v *visit) check(live int, matches func(poolJob) bool, nonceDigits string) fault {
	jobs := v.given[max(len(v.given)-live, 0):]
	i := slices.IndexFunc(jobs, matches)
	nonce, err := hex.DecodeString(nonceDigits)
	var hash work.Hash
	switch long := v.spec.Rules.Family == work.LongNonces; {
	case i < 0:
		return staleShare
	case err == nil && long && len(nonce) == 64:
		hash, _ = v.spec.Define(slices.Concat(jobs[i].header[:], nonce), nil, 0)
	case err == nil && !long && len(nonce) == 8:
		hash, _ = v.spec.Define(v.spec.Rules.Message(jobs[i].header[:], jobs[i].height), v.dataset(), binary.BigEndian.Uint64(nonce))
	default:
		return malformedShare
	}
	if new(big.Int).SetBytes(hash[:]).Cmp(standInBound) >= 0 {
		return weakShare
	}
	if v.seen[hash] {
		return repeatedShare
	}
	v.seen[hash] = true
	return noFault
}

func named(id string) func(poolJob) bool { return func(j poolJob) bool { return j.id == id } }

// refusing returns the members of a reply with an error object.
func refusing(code int, text string) string {
	return fmt.Sprintf(`"result":null,"error":{"code":%d,"message":%q}`, code, text)
}

// mine returns the next nonce of the session's job that meets its target, or else that misses it.
func (v *visit) mine(good bool) work.Share {
	v.t.Helper()
	for range 1000 {
		batch, ok := v.manager.Take(v.job, 1)
		if !ok {
			break
		}
		share := work.Share{Template: batch.Template, Nonce: batch.Nonces.Start}
		if share.Hash, share.Proof = v.spec.Define(batch.Template.Message, v.dataset(), share.Nonce); v.job.Target.Accepts(share.Hash) == good {
			return share
		}
	}
	v.t.Fatalf("no share of %+v was found; the end is %v; log: %s", v.job, v.end, &v.log)
	return work.Share{}
}

func (v *visit) wantVerdict(what string, share work.Share, outcome Outcome, reason status.RejectReason) {
	v.t.Helper()
	v.verdicts = nil
	v.submit(share)
	v.serve()
	if got := v.lastVerdict(); got.Outcome != outcome || outcome == Rejected && reject.Classify(got.Reason).Reason != reason {
		v.t.Errorf("%s is %s (%q), want %s %v", what, got.Outcome, got.Reason, outcome, reason)
	}
}

func allStandIns() map[string]standIn {
	all := maps.Clone(ergoPools)
	maps.Copy(all, confluxPools)
	maps.Copy(all, quantusPools)
	return all
}

func TestStandInsPayForShares(t *testing.T) {
	for name, pool := range allStandIns() {
		t.Run(name, func(t *testing.T) {
			v := newVisit(t, pool, pool.spec.Rules)
			for range 3 {
				share := v.mine(true)
				v.wantVerdict("a good share", share, Accepted, "")
				v.wantVerdict("a repeated share", share, Rejected, pool.repeated)
				v.wantVerdict("a weak share", v.mine(false), Rejected, pool.weak)
				v.hear(pool.notify(v, v.newest()))
				v.wantVerdict("a share of a job that came again", v.mine(true), Accepted, "")
				share = v.mine(true)
				v.newBlock()
				v.wantVerdict("a late share", share, pool.late, "")
			}
			if want := work.NewTarget(new(big.Int).Sub(standInBound, big.NewInt(1))); v.job.Target != want || len(v.lines()) > 0 {
				t.Errorf("the target is %v, want %v; log: %s", v.job.Target, want, &v.log)
			}
			v.wantAlive()
		})
	}
}

func TestStandInsRefuseABadLogin(t *testing.T) {
	pools := allStandIns()
	delete(pools, confluxNode) // The node admits any name.
	for name, pool := range pools {
		t.Run(name, func(t *testing.T) {
			pool.login = ""
			wantError(t, newVisit(t, pool, pool.spec.Rules).end, ErrLogin.Error())
		})
	}
}

func TestPoolOfAnotherAlgorithmIsNamed(t *testing.T) {
	for name, pool := range allStandIns() {
		for _, rules := range []work.Rules{ergoRules, confluxRules, quantusRules, kawpowRules, blockRules} {
			if rules.Dialects[0] == pool.spec.Rules.Dialects[0] {
				continue
			}
			synctest.Test(t, func(t *testing.T) {
				v := newVisit(t, pool, rules)
				v.wait(v.handshakeTimeout) // Some pools pass over an unknown call in silence.
				if said := fmt.Sprint(v.explain(v.session), v.ignored()); v.job != nil || !strings.Contains(said, "another algorithm") {
					t.Errorf("%s at %s has the job %v, and says %s", rules.Dialects[0], name, v.job, said)
				}
			})
		}
	}
}
