package failover

import (
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/work"
)

func TestCureForRareSharesSuitsTheDialect(t *testing.T) {
	wait := shareTime{seconds: hopelessShareTime}
	for _, dialect := range []work.Dialect{work.StratumV1, work.ErgoStratum, work.ConfluxStratum} {
		cure := wait.problem(&status.Pool{Dialect: string(dialect), Difficulty: 1}).Cure
		if strings.Contains(cure, "--suggest-diff") != (dialect == work.StratumV1) || strings.Contains(cure, "--multiply-target") != (dialect == work.ErgoStratum) {
			t.Errorf("the cure in %s is %q", dialect, cure)
		}
	}
}

func TestRareSharesAreReportedThroughANewBlocksBuild(t *testing.T) {
	now := time.Now()
	wait := shareTime{seconds: hopelessShareTime, longSince: now.Add(-rateTime)}
	for _, renewing := range []bool{true, false} {
		if got := wait.tooLong(now, []status.Device{{State: status.BuildingDAG, Renewing: renewing}}); got != renewing {
			t.Errorf("tooLong = %v during a build whose Renewing is %v", got, renewing)
		}
	}
}
