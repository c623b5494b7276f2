package reject

import (
	"testing"

	"github.com/lodeminer/lode/internal/status"
)

func TestClassify(t *testing.T) {
	for want, samples := range map[Cause][]string{
		{status.RejectLowDifficulty, Blamed}: {
			"low difficulty share of 0.003", "Above target", "high-hash", "error 23", "Low difficulty share from worker rig1", "LowDiff", "low_diff_share",
			"LowDifficultyShare", "DiffTooLow",
		},
		{status.RejectDuplicate, Unrelated}: {"Duplicate share", "duplicate nonce", "error 22", "Problem already solved with nonce = 7!"},
		{status.RejectUnauthorized, Unrelated}: {
			"unauthorized worker", "Not subscribed", "Worker mismatch", "error 24", "Unknown worker", "Invalid wallet address",
			"worker rig1 not found", "Not logged in", "IP banned", "WORKER_NOT_FOUND", "UnknownUser", "invalid-address",
			"not-subscribed", "Unauthenticated", "Authentication failed", "Banned for too many low difficulty shares", "worker my-BigRig not found",
		},
		{status.RejectMalformed, Unrelated}: {"ntime out of range", "Invalid time rolling", "time-too-new", "incorrect size of extranonce2", "InvalidNtime"},
		{status.RejectMalformed, Blamed}: {
			"Invalid share", "Invalid share from worker rig1", "worker rig1: invalid share", "bad mix hash", "Invalid", "Invalid.",
			"InvalidShare", "InvalidPoW", "submission is not valid", "Invalid proof-of-work", "mixHash mismatch", "Incorrect Nonce!",
		},
		{status.RejectMalformed, Unknown}: {"Malformed PoW result", "Invalid array size", "invalid params"},
		{status.RejectOther, Unrelated}: {
			"Backend timeout", "Account suspended", "Worker disabled", "Pool under maintenance",
			"Account suspended: too many low difficulty shares", "Throttled share submission (increase difficulty)",
		},
		{status.RejectOther, Unknown}: {
			"", "error 20", "error 230", "Internal error", "Too many workers", "worker thread crashed", "Use a different server", "Sometimes it fails",
			"Account mixrig is over quota", "Too many requests from proofrig",
		},
	} {
		for _, words := range samples {
			if got := Classify(words); got != want {
				t.Errorf("%q is %+v, want %+v", words, got, want)
			}
		}
	}
}
