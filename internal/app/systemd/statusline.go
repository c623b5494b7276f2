package systemd

import (
	"fmt"
	"strings"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/internal/status/report"
)

// maxSentence keeps a message under the 4 KiB above which systemd drops it, and
// with it the watchdog's keep-alive.
const maxSentence = 1500

// StatusLine is what systemctl status shows: the figures, the rig's state, and
// its gravest problem with the cure.
func StatusLine(snapshot status.Snapshot) string {
	total := snapshot.Total()
	line := fmt.Sprintf("%s at %v, %d accepted, %d rejected", snapshot.Algorithm, logs.Rate(total.Hashrate),
		total.Shares[status.Accepted], total.Shares[status.Rejected])
	if snapshot.Unpaid != nil {
		line += ", " + report.PaidPart(*snapshot.Unpaid) + " paid"
	}
	line += "; " + strings.ReplaceAll(string(snapshot.Health.State), "_", " ")
	problems := snapshot.Health.Problems
	if len(problems) == 0 {
		return line
	}
	gravest := problems[0]
	text := gravest.Text
	if name := gravest.Subject.Name; !strings.Contains(text, name) {
		text = name + ": " + text
	}
	line += ". " + logs.EscapeAndCut(text, maxSentence) + " " + logs.EscapeAndCut(gravest.Cure, maxSentence)
	if len(problems) > 1 {
		line += fmt.Sprintf(" (1 of %d problems)", len(problems))
	}
	return line
}
