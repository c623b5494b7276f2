package reject

import (
	"testing"

	"github.com/lodeminer/lode/internal/status"
)

func TestClassify(t *testing.T) {
	for want, samples := range map[Cause][]string{
		{status.RejectLowDifficulty, false, false}: {
			"low difficulty share of 0.003", "Above target", "high-hash", "error 23", "Low difficulty share from worker rig1",
		},
		{status.RejectDuplicate, true, false}:    {"Duplicate share", "duplicate nonce", "error 22"},
		{status.RejectUnauthorized, true, true}:  {"unauthorized worker", "Not subscribed"},
		{status.RejectUnauthorized, true, false}: {"Worker mismatch", "error 24"},
		{status.RejectMalformed, true, false}:    {"ntime out of range", "Invalid time rolling", "time-too-new", "incorrect size of extranonce2"},
		{status.RejectMalformed, false, false}:   {"Invalid share", "Malformed PoW result"},
		{status.RejectOther, true, false}:        {"Backend timeout"},
		{status.RejectOther, false, false}:       {"", "error 20", "Internal error"},
	} {
		for _, words := range samples {
			if got := Classify(words); got != want {
				t.Errorf("%q is %+v, want %+v", words, got, want)
			}
		}
	}
}
