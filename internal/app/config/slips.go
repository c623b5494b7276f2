package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lodeminer/lode/internal/app/catalog"
)

// curlyQuotes finds them at the start or the end of a text, or of a URL's login.
var curlyQuotes = regexp.MustCompile(`(^|://)[“”‘’„]|[“”‘’]($|@)`)

// warnOfSlips points out settings that are valid, but seldom what was meant.
func (inv *Invocation) warnOfSlips(layers []layer) {
	for _, l := range layers {
		inv.warnOfTwoAlgorithms(named(l.settings, "--algo"))
		for _, s := range slices.Concat(l.settings, slices.Concat(l.pools...)) {
			login := slices.Contains([]string{"--url", "--user", "--pass", "--userpass", "--worker"}, s.name)
			if login && curlyQuotes.MatchString(strings.TrimSpace(s.value)) {
				inv.Warnings = append(inv.Warnings,
					s.origin+" has curly quotes, which are sent as part of the login: retype it if it came from a web page")
			}
		}
	}
}

func (inv *Invocation) warnOfTwoAlgorithms(algorithms []setting) {
	for _, s := range algorithms {
		last := algorithms[len(algorithms)-1]
		if strings.TrimSpace(s.value) != "" && catalog.Find(s.value) != catalog.Find(last.value) {
			inv.Warnings = append(inv.Warnings,
				fmt.Sprintf("ignoring %s %.32q: the algorithm is %.32q, from %s", s.origin, s.value, last.value, last.origin))
		}
	}
}
