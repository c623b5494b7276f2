package stratum

import (
	"fmt"
	"strings"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels/octopus"
)

const confluxNode = "conflux-rust"

var confluxPools = map[string]standIn{
	// The node finds a job by its header. Each notification here has the id of the miner's next request.
	// Its verdicts quote the login, whose words must not be taken for the reason.
	confluxNode: {
		spec: octopus.Octopus, login: "stale.target",
		answer: confluxAnswers(true, func(v *visit, p []string) string {
			hasHeader := func(job poolJob) bool { return p[3] == fmt.Sprintf("%#x", job.header) }
			reason := [...]string{"", "Invalid nonce", "Solution for a stale job!", "Incorrect Nonce!", "Problem already solved with nonce = 7!"}
			if found := v.check(1, hasHeader, strings.TrimPrefix(p[2], "0x")); found != noFault {
				return fmt.Sprintf(`"result":[false,"%s worker_id = %s!"]`, reason[found], p[0])
			}
			return `"result":[true]`
		}),
		notify: func(v *visit, job poolJob) string {
			return fmt.Sprintf(`{ "id": %d, "method": "mining.notify", "params": ["%#x", "%d", "%#[2]x","%#[4]x"] }`,
				v.lastID+1, job.header, job.height, standInBound)
		},
		weak: status.RejectMalformed, repeated: status.RejectDuplicate, late: Stale,
	},
	// MagicPool pays for its last 100 jobs, whatever their heights.
	"MagicPool for Conflux": {
		spec: octopus.Octopus, login: "cfx:aaWallet.rig1",
		answer: confluxAnswers(false, func(v *visit, p []string) string {
			nonce, prefixed := strings.CutPrefix(p[2], "0x")
			return fmt.Sprintf(`"result":%t`, prefixed && v.check(100, withIDAndHeader(p), nonce) == noFault)
		}),
		notify: func(_ *visit, job poolJob) string {
			return fmt.Sprintf(`{"id":0,"method":"mining.notify","params":[%q,%d,"%#x","0x%064x"]}`, job.id, job.height, job.header, standInBound)
		},
		weak: status.RejectOther, repeated: status.RejectOther, late: Accepted,
	},
	"NiceHash for Conflux": {
		spec: octopus.Octopus, login: "NHbWallet.rig1",
		answer: confluxAnswers(false, func(v *visit, p []string) string {
			if !strings.HasPrefix(p[2], "0x3"+strings.TrimPrefix(p[1], "job")) {
				return lowDifficulty // as its specification warns of a nonce without the prefix
			}
			return nompVerdicts[v.check(1, withIDAndHeader(p), p[2][2:])]
		}),
		notify: func(v *visit, job poolJob) string {
			return fmt.Sprintf(`{"id":0,"jsonrpc":"2.0","method":"mining.notify","params":[%q,"%d","%#x","%#x"],"xn":"3%d"}`,
				job.id, job.height, job.header, standInBound, len(v.given)-1)
		},
		weak: status.RejectLowDifficulty, repeated: status.RejectDuplicate, late: Stale,
	},
}

func withIDAndHeader(p []string) func(poolJob) bool {
	return func(job poolJob) bool { return p[1] == job.id && p[3] == fmt.Sprintf("%#x", job.header) }
}

// confluxAnswers knows only the login and the share, each with its exact number of params.
func confluxAnswers(admitsAll bool, judge func(v *visit, params []string) string) func(*visit, *message) string {
	return func(v *visit, request *message) string {
		switch params := stringsOf(request.Params); {
		case request.Method == "mining.subscribe" && len(params) == 2:
			if v.admitted = admitsAll || params[0] != ""; !v.admitted {
				return refusing(5, "invalid address")
			}
			return acceptance
		case request.Method == "mining.submit" && len(params) == 4:
			return judge(v, params)
		case request.Method == "mining.subscribe", request.Method == "mining.submit":
			return refusing(-32602, "Invalid params: invalid length")
		}
		return refusing(-32601, "Method not found")
	}
}
