package reject

import (
	"testing"

	"github.com/lodeminer/lode/internal/status"
)

func TestClassify(t *testing.T) {
	for want, samples := range map[Cause][]string{
		{status.RejectLowDifficulty, Blamed}: {
			"low difficulty share of 0.003", "Above target", "high-hash", "error 23", "Low difficulty share from worker rig1", "LowDiff", "low_diff_share",
		},
		{status.RejectDuplicate, Unrelated}: {"Duplicate share", "duplicate nonce", "error 22"},
		{status.RejectUnauthorized, Unrelated}: {
			"unauthorized worker", "Not subscribed", "Worker mismatch", "error 24", "Unknown worker", "Invalid wallet address",
			"worker rig1 not found", "Not logged in", "IP banned",
		},
		{status.RejectMalformed, Unrelated}: {"ntime out of range", "Invalid time rolling", "time-too-new", "incorrect size of extranonce2"},
		{status.RejectMalformed, Blamed}:    {"Invalid share", "Invalid share from worker rig1", "worker rig1: invalid share", "bad mix hash", "Invalid"},
		{status.RejectMalformed, Unknown}:   {"Malformed PoW result", "Invalid array size", "invalid params"},
		{status.RejectOther, Unrelated}:     {"Backend timeout", "Account suspended", "Worker disabled", "Pool under maintenance"},
		{status.RejectOther, Unknown}: {
			"", "error 20", "error 230", "Internal error", "Too many workers", "worker thread crashed", "Use a different server", "Sometimes it fails",
		},
	} {
		for _, words := range samples {
			if got := Classify(words); got != want {
				t.Errorf("%q is %+v, want %+v", words, got, want)
			}
		}
	}
}
