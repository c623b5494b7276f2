package config

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/lodeminer/lode/internal/app/catalog"
)

// This file refuses settings that could be obeyed, but not as they were meant.

// curlyQuoted finds a password that was copied from a web page with its quotes.
var curlyQuoted = regexp.MustCompile(`^\s*[“”‘’„].*[“”‘’]\s*$`)

// checkSlips looks at one source's settings, which have their main names.
func (inv *Invocation) checkSlips(l layer) error {
	for _, s := range slices.Concat(l.settings, slices.Concat(l.pools...)) {
		if (s.name == "--pass" || s.name == "--userpass") && curlyQuoted.MatchString(s.value) {
			return fmt.Errorf("%s is in curly quotes, as web pages print them: type it again, or use --pass-file if they belong to it", s.origin)
		}
	}
	return inv.checkOneAlgorithm(named(l.settings, "--algo"))
}

// checkOneAlgorithm passes over a --coin that lode does not know, since other
// miners take it as a mere label beside -a.
func (inv *Invocation) checkOneAlgorithm(algorithms []setting) error {
	for _, s := range algorithms {
		name, last := tidyValue(s.value), algorithms[len(algorithms)-1]
		switch spec, other := catalog.Find(name), tidyValue(last.value); {
		case name == "", strings.EqualFold(name, other), spec != nil && spec == catalog.Find(other):
		case spec == nil && s.origin == "--coin":
			inv.Warnings = append(inv.Warnings, fmt.Sprintf("ignoring --coin %.32q: the algorithm is %.32q, from %s", name, other, last.origin))
		default:
			return fmt.Errorf("%s %.32q and %s %.32q are two algorithms: keep one", s.origin, name, last.origin, other)
		}
	}
	return nil
}

// checkOnce refuses two values of a flag that names the one thing to act on.
func checkOnce(values []setting) error {
	for _, s := range values {
		if tidyValue(s.value) != tidyValue(values[0].value) {
			return fmt.Errorf("%s is given twice, and only one would count: keep one, or run the command for each", s.origin)
		}
	}
	return nil
}

// checkAPIAllow refuses ccminer's list of who may ask, if without it the API
// would show the wallet to others.
func checkAPIAllow(ignored []setting, own flagSet) error {
	if own["--api-bind"] == nil {
		return nil
	}
	host, _, err := net.SplitHostPort(own["--api-bind"].Target.String())
	if ip, _ := netip.ParseAddr(host); err != nil || ip.IsLoopback() || host == "localhost" {
		return nil
	}
	for _, s := range named(ignored, "--api-allow") {
		if !strings.Contains(s.value, "0/0") {
			return fmt.Errorf("lode has no %s, so --api-bind would answer anyone who can reach it: "+
				"bind it to 127.0.0.1, or use a firewall and take that setting out", s.origin)
		}
	}
	return nil
}
