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
		inv.warnOfTLSForEachPool(l)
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

// warnOfTLSForEachPool is for lolMiner's lines, in which each pool has its own --tls.
func (inv *Invocation) warnOfTLSForEachPool(l layer) {
	switches := named(l.settings, "--tls")
	off := func(s setting) bool { return s.value == "0" || strings.EqualFold(s.value, "off") }
	if len(l.urls()) > 1 && slices.ContainsFunc(switches, func(s setting) bool { return off(s) != off(switches[0]) }) {
		inv.Warnings = append(inv.Warnings, "the last --tls holds for every pool: for TLS at only some, begin their URLs with stratum+ssl://")
	}
}
