package report

import (
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/internal/status/paid"
	"github.com/lodeminer/lode/internal/status/statustest"
)

func TestPaidPhrases(t *testing.T) {
	const of = " in the last hour, luck aside"
	for _, c := range []struct {
		unpaid paid.Losses
		want   string
	}{
		{paid.Losses{}, "100%" + of},
		{paid.Losses{paid.Stale: 0.0004}, "100%" + of},
		{paid.Losses{paid.Stale: 0.0005}, "99.9%" + of + "  stale 0.1%"},
		{paid.Losses{paid.NoJob: 0.017, paid.Slow: 0.0001, paid.Stale: 0.021}, "96.2%" + of + "  stale 2.1%  no job 1.7%"},
		{paid.Whole(paid.MissedFinds), "0%" + of + "  missed finds 100%"},
	} {
		if got := logs.Palette(false).Wrap(0, PaidPhrases(c.unpaid)...); got != c.want+"\n" {
			t.Errorf("%v gives %q, want %q", c.unpaid, got, c.want)
		}
	}
}

func TestUnknownPaidPartHasNoLine(t *testing.T) {
	s := statustest.Cards(1)
	s.Unpaid = nil
	if text := draw(s, false); strings.Contains(text, "paid") {
		t.Errorf("got\n%s", text)
	}
}
