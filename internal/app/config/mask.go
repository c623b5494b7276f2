package config

import (
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/lodeminer/lode/internal/app/settings"
	"github.com/lodeminer/lode/stratum"
)

// MaskSecrets returns a copy of a command line with a star for each byte of its
// passwords and tokens.
func MaskSecrets(parser *kong.Kong, args []string) []string {
	line, _ := readCommandLine(parser.Model.Node, args) // after an error the process is about to end
	return line.masked
}

// secretPieces are the names that [borrowedFlags] gives NBMiner's backups.
var secretPieces = map[string]string{"url1": "--url", "url2": "--url", "pass1": "--pass", "pass2": "--pass"}

// mask hides any secret in the value of a flag, with which the argument that was
// read last ends.
func (c *commandLine) mask(spelling, value string) {
	if name, ok := secretPieces[spelling]; ok {
		spelling = name
	}
	flag, arg := c.known[spelling], &c.masked[len(c.masked)-len(c.rest)-1]
	start := strings.LastIndex(*arg, value)
	switch {
	case flag == nil, start < 0:
	case flag.Target.Type() == reflect.TypeFor[settings.Secret]():
		*arg = stars(*arg, start, start+len(value))
	case slices.Contains([]string{"url", "proxy"}, flag.Name):
		*arg = (*arg)[:start] + maskURL(value) + (*arg)[start+len(value):]
	}
}

// maskURL hides all that could be a password, and the query, which may hold a key.
func maskURL(url string) string {
	_, rest := stratum.CutScheme(url)
	start, query := len(url)-len(rest), strings.IndexByte(url, '?')
	if colon, at := strings.IndexByte(rest, ':'), strings.LastIndexByte(rest, '@'); colon >= 0 && colon < at {
		url = stars(url, start+colon+1, start+at)
	}
	if query >= 0 {
		url = stars(url, query+1, len(url))
	}
	return url
}

func stars(text string, from, to int) string {
	return text[:from] + strings.Repeat("*", to-from) + text[to:]
}
