// Package reject tells from a pool's or a node's words why it rejected a share.
package reject

import (
	"regexp"
	"strings"

	"github.com/lodeminer/lode/internal/status"
)

// A Cause is what the words of a reject say.
type Cause struct {
	Reason status.RejectReason
	Hash   Bearing
}

// A Bearing is what a reject says about the share's hash, and so about the target
// and the algorithm.
type Bearing int

// The bearings.
const (
	Unknown   Bearing = iota // The words do not say.
	Blamed                   // The pool's own hash of the share is wrong, or too weak.
	Unrelated                // The share would have been rejected whatever its hash.
)

// account matches what a pool may call the miner.
const account = `(worker|user(name)?|account|wallet|address|miner)`

// causes are tried in order. A ban or a suspension comes before the hash, since its words
// may name the earlier rejects that led to it. A refusal with a code and no words reads
// "error 23", so a code counts only then: pools disagree about codes.
var causes = []struct {
	Cause
	words *regexp.Regexp
}{
	{Cause{status.RejectDuplicate, Unrelated}, anyOf(`duplicate|already solved|^error 22$`)},
	{Cause{status.RejectUnauthorized, Unrelated}, anyOf(`(un|not )auth|not subscribed|\bbanned\b`)},
	{Cause{status.RejectOther, Unrelated}, anyOf(`\b(suspended|disabled|b?locked|throttled|maintenance)\b`)},
	{Cause{status.RejectLowDifficulty, Blamed}, anyOf(`diff(iculty)?\b|target\b|high hash|^error 23$`)},
	{Cause{status.RejectUnauthorized, Unrelated}, anyOf(`\bauth|\blog(in|ged)|^error 2[45]$|` +
		`(unknown|invalid|bad|wrong|missing|no such) ` + account + `\b|` +
		account + `(( \S+)?( is)? (unknown|invalid$|mismatch)|\b.* not (found|registered))`)},
	{Cause{status.RejectOther, Unrelated}, anyOf(`time(d )?out`)},
	{Cause{status.RejectMalformed, Unrelated}, anyOf(`\bn?time|extra ?nonce`)},
	{Cause{status.RejectMalformed, Blamed}, anyOf(`(invalid|incorrect|bad|wrong) (share|solution|result|hash|pow|proof|nonce$)|^invalid$|` +
		`(share|solution|submission)( is)? (invalid|not valid)|\bmix(hash|digest)?\b|\bproof of work`)},
	{Cause{status.RejectMalformed, Unknown}, anyOf(`invalid|incorrect|malformed|nonce|size|out of range`)},
}

func anyOf(phrases string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + phrases) }

// joint matches the place between two words of "LowDiff", "low_diff" or "low-diff".
var joint = regexp.MustCompile(`([a-z])([A-Z][a-z])|[_-]`)

// Classify returns the cause of a reject.
func Classify(words string) Cause {
	words = strings.Trim(joint.ReplaceAllString(words, "$1 $2"), " .!")
	for _, c := range causes {
		if c.words.MatchString(words) {
			return c.Cause
		}
	}
	return Cause{Reason: status.RejectOther}
}

// LowDifficulty reports whether the share missed the pool's target.
func (c Cause) LowDifficulty() bool { return c.Reason == status.RejectLowDifficulty }
