package stratum

import (
	"math"
	"regexp"
	"time"
)

// suggestionWait is how long after the first job a pool may still announce the
// difficulty that was suggested.
const suggestionWait = time.Second

// fixedDifficulty finds d=N in a password.
var fixedDifficulty = regexp.MustCompile(`(^|[,;\s])d=[0-9.]`)

// suggestDifficulty sends the suggestion before the login, and once more after it
// only if that had no effect. ckpool drops the first. yiimp takes the first, and
// would enforce the second without announcing it, even over a d=N.
func (v *v1) suggestDifficulty() {
	suggestion := request{Method: "mining.suggest_difficulty", Params: encode([]float64{v.pool.SuggestDifficulty})}
	v.sendOptionalAs(suggestion.Method+" before the login", suggestion)
	if fixedDifficulty.MatchString(v.pool.Password) {
		return
	}
	v.onFirstJob = func() {
		v.after(suggestionWait, func() {
			if !v.suggestionTaken {
				v.sendOptional(suggestion)
			}
		})
	}
}

// setDifficulty notes whether the pool has set the suggested difficulty. It allows
// for rounding: yiimp prints three decimals.
func (v *v1) setDifficulty(params *fields) error {
	err := v.session.setDifficulty(params)
	want, got := v.pool.SuggestDifficulty, v.announced
	if got > 0 && (math.Abs(got-want) <= want/10 || got == math.Round(want*1000)/1000) {
		v.suggestionTaken = true
	}
	return err
}
