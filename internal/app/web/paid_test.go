package web

import (
	"fmt"

	"github.com/lodeminer/lode/internal/status/paid"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/internal/testenv/browser"
)

func everyLoss() *paid.Losses {
	return &paid.Losses{
		paid.NoJob: 0.1, paid.DeviceDown: 0.001, paid.Slow: 0.044, paid.MissedFinds: 0.015,
		paid.Rejected: 0.03, paid.Stale: 0.21, paid.Unanswered: 0.01,
	}
}

func followThePaidPart(v *visitor) {
	const of = " paid in the last hour, luck aside"
	s := statustest.Cards(1)
	miner := v.see(s)
	for _, c := range []struct {
		unpaid *paid.Losses
		want   string
	}{
		{&paid.Losses{paid.Stale: 0.0004}, "100%" + of},
		{&paid.Losses{paid.Stale: 0.0005}, "99.9%" + of + " stale 0.1%"},
		{new(paid.Whole(paid.NoJob)), "0%" + of + " no job 100%"},
		{nil, ""},
	} {
		s.Unpaid = c.unpaid
		miner.Show(s)
		v.awaitPoll()
		v.wantValue(text("#paid")+".trim()", c.want)
	}
}

// faintParts lists the parts of the bar whose contrast with the card is under WCAG's 3 to 1.
const faintParts = `(() => {
	const linear = (n) => (n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4);
	const light = (colour) => colour.match(/\d+/g).reduce((sum, n, i) => sum + [0.2126, 0.7152, 0.0722][i] * linear(n / 255), 0.05);
	const card = light(getComputedStyle(document.getElementById("summary")).backgroundColor);
	return [...document.querySelectorAll("#paid rect")]
		.filter(rect => Math.abs(Math.log(light(getComputedStyle(rect).fill) / card)) < Math.log(3)).map(rect => rect.classList[0]);
})()`

func readTheBar(v *visitor) {
	s := statustest.Cards(1)
	s.Unpaid = everyLoss()
	v.see(s)
	const rects, entries = `[...document.querySelectorAll("#paid rect")]`, `[...document.querySelectorAll("#paid li")]`
	v.wantValue(rects+`.map(rect => rect.classList[0] + " " + Math.round(parseFloat(rect.getAttribute("x"))))`,
		"paid 0,stale 58,no_job 79,slow 88,rejected 93,missed_finds 96,unanswered 97,device_down 99")
	v.wantValue(entries+`.filter(entry => entry.title.endsWith(".")).length`, fmt.Sprint(len(paid.Causes)))
	for _, scheme := range []string{"dark", "light"} {
		v.Do("Emulation.setEmulatedMedia", browser.Params{"features": []browser.Params{{"name": "prefers-color-scheme", "value": scheme}}})
		v.wantValue(faintParts, "")
		v.wantValue(`new Set(`+rects+`.map(rect => getComputedStyle(rect).fill)).size`, fmt.Sprint(1+len(paid.Causes)))
	}
}
