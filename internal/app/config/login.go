package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/lodeminer/lode/internal/app/tidy"
	"github.com/lodeminer/lode/stratum"
)

// This file makes the name that a pool is given. A pool accepts almost any name, and
// pays nobody for a wrong name.

var (
	percentVariable = regexp.MustCompile(`%[A-Za-z_]\w+%`)
	// A placeholder is a shell's variable, a template's, or a manual's <WALLET>.
	placeholder = regexp.MustCompile(`\$[{(]|\$[A-Z_]{3,}|(^|[./])(\$\w|<)|%[A-Za-z_]\w{2,}%`)
	// An apostrophe inside a word may be part of a machine's name.
	strayQuote = regexp.MustCompile(`["“”„«»‘]|^['’]|['’]($|\.)`)
)

// settlePoolLogin fills in the variables and adds the worker. Its errors are worded
// to follow "the login".
func (t *Target) settlePoolLogin(environ []string) error {
	user, badUser := expandVariables(t.User, environ)
	worker, badWorker := expandVariables(t.Settings.Worker, environ)
	if t.User = user; worker != "" && user != "" && !strings.HasSuffix(user, "."+worker) {
		t.User += "." + worker
	}
	_, address := stratum.CutScheme(t.String()) // a getwork pool has the wallet in its path
	switch login := t.Login(); {
	case badUser != nil, badWorker != nil:
		return cmp.Or(badUser, badWorker)
	case strayQuote.MatchString(login), strayQuote.MatchString(address):
		return errors.New("has a quote in it, perhaps a curly one from a web page: type it again without")
	// A URL's %ADDRESS% begins with an escape, which leaves a byte that is no text.
	case placeholder.MatchString(login), placeholder.MatchString(address), !utf8.ValidString(login):
		return errors.New("has a placeholder or a variable that nothing has expanded: write its value, or %NAME% in -u or -w")
	case !utf8.ValidString(t.Password):
		return errors.New("has a password that is not UTF-8 once the URL's escapes are read: write a % in it as %25")
	}
	return nil
}

// expandVariables replaces each %NAME%, as T-Rex and Windows do. Shells do not
// export HOSTNAME, so the system is asked for that one.
func expandVariables(text string, environ []string) (_ string, err error) {
	return percentVariable.ReplaceAllStringFunc(text, func(variable string) string {
		name := strings.Trim(variable, "%")
		for _, entry := range environ {
			if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) && tidy.Value(value) != "" {
				return tidy.Value(value)
			}
		}
		if host, _ := os.Hostname(); host != "" && (strings.EqualFold(name, "HOSTNAME") || strings.EqualFold(name, "COMPUTERNAME")) {
			host, _, _ = strings.Cut(host, ".") // a dot would end the worker's name
			return host
		}
		err = fmt.Errorf("has %.64s, and no such variable is set", variable)
		return variable
	}), err
}
