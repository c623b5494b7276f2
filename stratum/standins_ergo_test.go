package stratum

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels/autolykos2"
)

var ergoPools = map[string]standIn{
	"Miningcore for Ergo": {
		spec: autolykos2.Autolykos2, login: "9fWallet.rig1",
		answer: ergoAnswers(`[[["mining.notify","0HN1"]],"6001",6]`, refusing(20, "Unsupported request"), func(v *visit, p []string) string {
			if len(p) < 5 || slices.Contains(p[:5], "") || !strings.HasPrefix(p[4], "6001") {
				return refusing(20, "incorrect extraNonce2 in nonce")
			}
			return [...]string{
				acceptance, refusing(20, "incorrect size of nonce"), refusing(21, "job not found"),
				refusing(23, "low difficulty share (0.1)"), refusing(22, "duplicate share"),
			}[v.check(1, named(p[1]), p[4])]
		}),
		notify: ergoNotices("1", "3", standInBound),
		weak:   status.RejectLowDifficulty, repeated: status.RejectDuplicate, late: Stale,
	},
	"MagicPool for Ergo": {
		spec: autolykos2.Autolykos2, login: "erg:9fWallet.rig1",
		answer: ergoAnswers(`[null,"a3f0",6]`, acceptance, func(v *visit, p []string) string {
			return fmt.Sprintf(`"result":%t,"error":null`, len(p) == 5 && v.check(1, named(p[1]), p[4]) == noFault)
		}),
		notify: ergoNotices("4", `"00000003"`, standInBound),
		weak:   status.RejectOther, repeated: status.RejectOther, late: Stale,
	},
	// NiceHash sends no difficulty, and changes the extranonce along with the buyer.
	"NiceHash for Ergo": {
		spec: autolykos2.Autolykos2, login: "NHbWallet.rig1",
		answer: ergoAnswers(`[null,"000000",5]`, acceptance, func(v *visit, p []string) string {
			if len(p) != 5 || p[4] != fmt.Sprintf("%06s", strings.TrimPrefix(p[1], "job"))+p[2] {
				return nompVerdicts[malformedShare]
			}
			return nompVerdicts[v.check(1, named(p[1]), p[4])]
		}),
		notify: func(v *visit, job poolJob) string {
			return notice("mining.set_extranonce", fmt.Sprintf(`["%06d",5]`, len(v.given)-1)) + ergoNotices("", "2", standInBound)(v, job)
		},
		weak: status.RejectLowDifficulty, repeated: status.RejectDuplicate, late: Stale,
	},
	// Its job has the block's target, and it takes hashes up to the difficulty times that.
	"ErgoStratumServer": {
		spec: autolykos2.Autolykos2, login: "9fWallet.rig1", edit: multiplyTarget,
		answer: ergoAnswers(`[[["mining.notify","deadbeefcafebabe01"]],"78000001",4]`, silence, func(v *visit, p []string) string {
			return nompVerdicts[v.check(1, named(p[1]), "78000001"+p[2])]
		}),
		notify: ergoNotices("1073741824", `"00000002"`, new(big.Int).Rsh(standInBound, 30)),
		weak:   status.RejectLowDifficulty, repeated: status.RejectDuplicate, late: Stale,
	},
}

// nompVerdicts has a reply for each fault, in the form that NOMP's heirs use.
var nompVerdicts = [...]string{
	acceptance, `"error":[20,"incorrect size of nonce",null]`, jobNotFound, lowDifficulty, `"error":[22,"duplicate share",null]`,
}

// ergoAnswers takes the result of a subscription, and the reply to mining.extranonce.subscribe
// or any other call.
func ergoAnswers(subscription, other string, judge func(v *visit, params []string) string) func(*visit, *message) string {
	return func(v *visit, request *message) string {
		switch params := stringsOf(request.Params); request.Method {
		case "mining.subscribe":
			return `"result":` + subscription
		case "mining.authorize":
			if v.admitted = params[0] != ""; !v.admitted {
				return refusing(24, "Authorization failed")
			}
			return acceptance
		case "mining.submit":
			return judge(v, params)
		}
		return other
	}
}

// ergoNotices sends no difficulty if that is empty.
func ergoNotices(difficulty, version string, bound *big.Int) func(*visit, poolJob) string {
	return func(_ *visit, job poolJob) (lines string) {
		if difficulty != "" {
			lines = notice("mining.set_difficulty", "["+difficulty+"]")
		}
		return lines + notice("mining.notify", fmt.Sprintf(`[%q,%d,"%x","","",%s,"%d","",true]`, job.id, job.height, job.header, version, bound))
	}
}
