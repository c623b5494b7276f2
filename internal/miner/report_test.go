package miner

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

func TestFastSharesAreSummarized(t *testing.T) {
	inRig(t, fake.Spec(), 4, func(t *testing.T, r *rig) {
		job := newJob(1, 0, 1)
		r.start(job)
		pass(12 * time.Second)
		r.Judge(stratum.Verdict{
			Share:   work.Share{Device: "card2"},
			Outcome: stratum.Rejected,
			Reason:  "low\x1b difficulty" + strings.Repeat("!", 1<<16),
		})
		r.wantLog("share rejected", "device=card2", "total=1 ", `low\\x1b difficulty`)
		if recent := r.Snapshot().RecentShares; len(recent[len(recent)-1].Reason) > 2*maxReason {
			t.Error("a long reason is kept whole")
		}
		r.finish()

		r.wantLog("share accepted", "latency=20ms")
		r.wantLog("shares accepted", "latency=20ms")
		told := strings.Count(r.logged(), "share accepted")
		digests := regexp.MustCompile(`shares accepted" count=(\d+)`).FindAllStringSubmatch(r.logged(), -1)
		if told != maxShareLines || len(digests) != 3 {
			t.Errorf("%d lines and %d digests", told, len(digests))
		}
		for _, digest := range digests {
			count, _ := strconv.Atoi(digest[1])
			told += count
		}
		if told != r.sharesOf(job) {
			t.Errorf("the log tells of %d shares of %d", told, r.sharesOf(job))
		}
	})
}

func TestRatesAndSummary(t *testing.T) {
	inRig(t, fake.Spec(), 2, func(t *testing.T, r *rig) {
		r.config.ReportEvery, r.coins = 30*time.Second, map[int]uint64{3: 1, 0: 12}
		r.config.Sensors = func(string) status.Sensors { return status.Sensors{Celsius: new(61.0), Watts: new(299.6)} }
		r.start(nil)
		pass(4 * time.Second)
		job := newJob(1, 0, 1000)
		r.SetJob(job)
		pass(40 * time.Second)
		r.finish()

		r.wantLog("msg=rate", `device=card1 hashrate="200.0 H/s"`, "state=mining celsius=61 watts=300")
		r.wantLog("msg=rate", `device=total hashrate="300.0 H/s"`)
		if rows := strings.Count(r.logged(), "msg=rate"); rows != 2*3 {
			t.Errorf("%d rows of rates", rows)
		}
		r.wantLog("level=INFO msg=coins found=13 by_value=0:12,3:1 next_expected_in=20s")
		r.wantLog("msg=summary", fmt.Sprintf("accepted=%d rejected=0 stale=0 invalid=0 lost=0", r.sharesOf(job)),
			`hashrate="300.0 H/s"`, "elapsed=44s")
	})
}
