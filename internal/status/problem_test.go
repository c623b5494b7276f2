package status

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyTheLastRaiseSaysWhetherAProblemEnds(t *testing.T) {
	problem := Problem{Code: PoolDown}
	for name, c := range map[string]struct {
		then func(*Problems)
		want int
	}{
		"left alone":         {func(*Problems) {}, 0},
		"raised for longer":  {func(p *Problems) { p.RaiseFor(time.Hour, problem) }, 1},
		"raised for good":    {func(p *Problems) { p.Raise(problem) }, 1},
		"cleared and raised": {func(p *Problems) { p.Clear(problem.Code, problem.Subject); p.Raise(problem) }, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			var problems Problems
			problems.RaiseFor(time.Minute, problem)
			c.then(&problems)
			time.Sleep(time.Minute)
			if got := problems.List(); len(got) != c.want {
				t.Errorf("%s: got %v, want %d", name, got, c.want)
			}
		})
	}
}
