package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/internal/status/paid"
)

// PaidPart returns the paid part as a percentage, which is under 100 if any loss is shown.
func PaidPart(unpaid paid.Losses) string {
	most := 1.0
	if len(visibleCauses(unpaid)) > 0 {
		most = 0.999
	}
	return percent(min(unpaid.Paid(), most))
}

// PaidPhrases returns what follows the word "paid": the paid part, and then its losses.
func PaidPhrases(unpaid paid.Losses) []logs.Phrase {
	phrases := []logs.Phrase{plain("%s in the last hour, luck aside", PaidPart(unpaid))}
	for _, cause := range visibleCauses(unpaid) {
		phrases = append(phrases, plain("%s %s", strings.ReplaceAll(cause.String(), "_", " "), percent(unpaid[cause])))
	}
	return phrases
}

// visibleCauses lists the causes whose losses do not round to nothing, the largest first.
func visibleCauses(unpaid paid.Losses) []paid.Cause {
	causes := slices.DeleteFunc(slices.Clone(paid.Causes), func(cause paid.Cause) bool { return thousandths(unpaid[cause]) == 0 })
	slices.SortStableFunc(causes, func(a, b paid.Cause) int { return cmp.Compare(unpaid[b], unpaid[a]) })
	return causes
}

func thousandths(ratio float64) float64 { return math.Round(1000 * ratio) }

func percent(ratio float64) string { return fmt.Sprintf("%.4g%%", thousandths(ratio)/10) }
