package stratum

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels/quantus"
)

var quantusPools = map[string]standIn{
	"HeroMiners": quantusPool{
		login: "qzWallet.rig1", badLogin: refusing(-20, "Invalid Quantus address"), stale: `"result":{"status":"OK-STALE"},"error":null`,
	}.standIn(),
	"Kryptex": quantusPool{
		login: "qzWallet/rig1", badLogin: refusing(-1, "Invalid login"), stale: refusing(-1, "Job not found"),
	}.standIn(),
	"LuckyPool": quantusPool{
		login: "qzWallet.rig1", badLogin: refusing(-1, "Invalid address"), stale: refusing(-1, "Stale share"),
		extras: `"algo":"qpow-poseidon2","seq":22729,`, movesExtranonce: true,
	}.standIn(),
	"not-only-mining-pool": quantusPool{
		login: "account.rig1", badLogin: refusing(-1, "login must be an account.worker name"), stale: refusing(21, "job not found"),
		extras: `"algo":"qpow-poseidon2","seq":1,`,
	}.standIn(),
}

// A quantusPool has the ways in which Quantus's pools differ. Each is as strict about a
// share as not-only-mining-pool is.
type quantusPool struct {
	login           string // the only login that it admits
	badLogin, stale string // the members of those replies
	extras          string // more members of each job
	movesExtranonce bool   // each job has another
}

func (p quantusPool) standIn() standIn {
	return standIn{
		spec: quantus.Quantus, login: p.login, answer: p.answer,
		notify: func(_ *visit, job poolJob) string { return quantusNotice(p.describe(job)) },
		weak:   status.RejectLowDifficulty, repeated: status.RejectDuplicate, late: Stale,
	}
}

func (p quantusPool) extranonce(jobID string) string {
	if p.movesExtranonce {
		return fmt.Sprintf("%x", jobID)
	}
	return "0004ee45"
}

func (p quantusPool) describe(job poolJob) string {
	return fmt.Sprintf(`{%s"difficulty":4,"extranonce":%q,"job_id":%q,"mining_hash":"%x","target":"%064x%064x"}`,
		p.extras, p.extranonce(job.id), job.id, job.header, standInBound, 0)
}

func (p quantusPool) answer(v *visit, request *message) string {
	var given map[string]string
	if json.Unmarshal(request.Params, &given) != nil {
		return refusing(-1, "Unknown method")
	}
	switch {
	case request.Method == "login" && given["login"] == p.login:
		v.admitted, v.announced = true, len(v.given)
		return `"result":` + quantusWelcome(`["keepalive"]`, p.describe(v.newest()))
	case request.Method == "login":
		return p.badLogin
	case request.Method != "submit" || given["id"] != "L1" || !strings.HasPrefix(given["nonce"], p.extranonce(given["job_id"])):
		return refusing(-1, "Malformed share")
	}
	return [...]string{
		`"result":{"status":"OK"},"error":null`, refusing(-1, "Malformed share"), p.stale,
		refusing(-1, "Low difficulty share"), refusing(-1, "Duplicate share"),
	}[v.check(1, named(given["job_id"]), given["nonce"])]
}
