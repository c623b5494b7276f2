// Package reject tells from a pool's or a node's words why it rejected a share.
package reject

import (
	"slices"
	"strings"

	"github.com/lodeminer/lode/internal/status"
)

// A Cause is what the words of a reject say.
type Cause struct {
	Reason status.RejectReason
	// Unrelated is whether the share would have been rejected whatever its hash, so
	// that the reject says nothing about the target or the algorithm.
	Unrelated bool
	// LoggedOut is whether the pool no longer knows the miner.
	LoggedOut bool
}

// causes are tried in order. A refusal with a code and no words reads "error 23",
// so a code counts only then: pools disagree about codes.
var causes = []struct {
	Cause
	phrases []string
}{
	{Cause{Reason: status.RejectDuplicate, Unrelated: true}, []string{"duplicate", "error 22"}},
	{Cause{Reason: status.RejectUnauthorized, Unrelated: true, LoggedOut: true}, []string{"unauthori", "not authori", "not subscribed"}},
	{Cause{Reason: status.RejectLowDifficulty}, []string{"diff", "target", "high-hash", "high hash", "error 23"}},
	{Cause{Reason: status.RejectUnauthorized, Unrelated: true}, []string{"authori", "login", "logged", "banned", "worker", "error 24", "error 25"}},
	{Cause{Reason: status.RejectOther, Unrelated: true}, []string{"timeout", "timed out"}},
	{Cause{Reason: status.RejectMalformed, Unrelated: true}, []string{"time", "extranonce"}},
	{Cause{Reason: status.RejectMalformed}, []string{"invalid", "incorrect", "malformed", "nonce", "size", "mix", "proof", "out of range"}},
}

// Classify returns the cause of a reject.
func Classify(words string) Cause {
	words = strings.ToLower(words)
	for _, c := range causes {
		if slices.ContainsFunc(c.phrases, func(phrase string) bool { return strings.Contains(words, phrase) }) {
			return c.Cause
		}
	}
	return Cause{Reason: status.RejectOther}
}

// LowDifficulty reports whether the share missed the pool's target.
func (c Cause) LowDifficulty() bool { return c.Reason == status.RejectLowDifficulty }
