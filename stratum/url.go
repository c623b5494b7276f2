package stratum

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A carrier is what takes messages to a pool, inside TLS or not.
type carrier int

const (
	socket carrier = iota
	webSocket
	httpPost
)

// A scheme is the part of a URL before "://", and what it means.
type scheme struct {
	name    string
	carrier carrier
	tls     bool
	dialect string // as a [dialect] gives it in its scheme field; "" leaves it open
	hint    bool   // the dialect counts only for a family that has it
}

// transports are the schemes that stand alone or follow "stratum+".
var transports = map[string]scheme{
	"tcp":   {},
	"tcps":  {tls: true},
	"ssl":   {tls: true},
	"tls":   {tls: true},
	"tls12": {tls: true},
	"ws":    {carrier: webSocket},
	"wss":   {carrier: webSocket, tls: true},
	"http":  {carrier: httpPost, dialect: "http"},
	"https": {carrier: httpPost, dialect: "http", tls: true},
}

var shortSchemes = map[string]string{"stratum": "tcp", "stratums": "tls", "stratumss": "tls", "getwork": "http"}

// dialectHints are the names that NBMiner and Rigel give Ethash's dialects.
// Pools print nicehash+tcp:// for every algorithm.
var dialectHints = map[string]string{"ethproxy": "stratum1", "ethstratum": "stratum2", "nicehash": "stratum2"}

var (
	schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+._-]{0,30})://`)
	hostPattern   = regexp.MustCompile(`^[a-zA-Z0-9_][a-zA-Z0-9._-]{0,253}$`)
	quotedPattern = regexp.MustCompile("`[^`]*`")
	escapePattern = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
)

// ParseURL reads [SCHEME://][USER[:PASSWORD]@]HOST:PORT[/PATH]. A login may
// hold any punctuation; %XX in it is an escape, and text between backticks is
// taken as it stands. A text that could be read in two ways is refused. An error
// quotes nothing that could be a password.
func ParseURL(text string) (Pool, error) {
	name, rest := cutAndEscape(text)
	scheme, err := parseScheme(cmp.Or(name, "stratum+tcp"))
	if err != nil {
		return Pool{}, err
	}
	pool := Pool{scheme: scheme}
	for _, start := range hostStarts(rest, scheme) {
		address, path := cutPath(rest[start:])
		var ok bool
		if pool.host, pool.port, ok = splitAddress(address, scheme.defaultPort()); !ok {
			continue
		}
		login := rest[:max(start-1, 0)]
		if err := checkReading(login, address, path, scheme.carrier); err != nil {
			return Pool{}, err
		}
		pool.User, pool.Password = splitLogin(login)
		pool.path, _, _ = strings.Cut(path, "#")
		if scheme.carrier == socket {
			pool.path, _, _ = strings.Cut(pool.path, "?")
			pool.path = unescape(strings.TrimRight(pool.path, "/"))
		}
		return pool, nil
	}
	return Pool{}, addressError(rest, scheme)
}

func parseScheme(name string) (scheme, error) {
	prefix, transport, joined := strings.Cut(name, "+")
	if !joined {
		prefix, transport = "stratum", cmp.Or(shortSchemes[name], name)
	}
	s, known := transports[transport]
	if dialect, ok := dialectHints[prefix]; ok {
		prefix, s.hint = dialect, true
	}
	if prefix != "stratum" {
		known = known && s.dialect == "" && slices.Contains([]string{"stratum1", "stratum2", "stratum3"}, prefix)
		s.dialect = prefix
	}
	if !known {
		return s, fmt.Errorf("unknown scheme %s:// in a pool's URL: use stratum+tcp://, stratum+ssl://, "+
			"stratum1+tcp://, stratum2+tcp://, stratum3+tcp://, ws://, wss:// or http://", name)
	}
	s.name = name
	return s, nil
}

func (s scheme) defaultPort() string {
	switch {
	case s.carrier == socket:
		return ""
	case s.tls:
		return "443"
	}
	return "80"
}

// CutScheme splits a URL at the "://" after its scheme, which it returns in lower
// case. The scheme is "" if the URL has none.
func CutScheme(url string) (scheme, rest string) {
	if match := schemePattern.FindStringSubmatch(url); match != nil {
		return strings.ToLower(match[1]), url[len(match[0]):]
	}
	return "", url
}

// cutAndEscape is [CutScheme] for a URL as it was typed. It turns text between
// backticks into escapes, which hides that text's punctuation from the parser.
func cutAndEscape(text string) (name, rest string) {
	name, rest = CutScheme(strings.TrimSpace(text))
	return name, quotedPattern.ReplaceAllStringFunc(rest, func(quoted string) string {
		var escaped []byte
		for _, b := range []byte(strings.Trim(quoted, "`")) {
			escaped = fmt.Appendf(escaped, "%%%02x", b)
		}
		return string(escaped)
	})
}

// hostStarts lists where the host may begin, likeliest first. An '@' can be in
// the user, the password or the path; what tells the host apart is its port.
// A web address needs none, so there the usual rule for URLs goes first.
func hostStarts(rest string, s scheme) []int {
	var starts []int
	if s.carrier != socket {
		authority, _ := cutPath(rest)
		starts = append(starts, strings.LastIndexByte(authority, '@')+1)
	}
	for end := len(rest); end >= 0; {
		end = strings.LastIndexByte(rest[:end], '@')
		if address, _ := cutPath(rest[end+1:]); s.carrier == socket || strings.Contains(address, ":") {
			starts = append(starts, end+1)
		}
	}
	return starts
}

func cutPath(text string) (address, path string) {
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

func cutLogin(text string) (login, address string) {
	at := strings.LastIndexByte(text, '@')
	return text[:max(at, 0)], text[at+1:]
}

func splitLogin(login string) (user, password string) {
	user, password, _ = strings.Cut(login, ":")
	return unescape(user), unescape(password)
}

// unescape leaves alone a '%' that starts no escape.
func unescape(text string) string {
	return escapePattern.ReplaceAllStringFunc(text, func(escape string) string {
		b, _ := hex.DecodeString(escape[1:])
		return string(b)
	})
}

func splitAddress(address, defaultPort string) (host, port string, ok bool) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port, _ = net.SplitHostPort(address + ":" + defaultPort)
	}
	return host, port, validHost(host) && validPort(port)
}

func validHost(host string) bool {
	ip, err := netip.ParseAddr(host)
	return hostPattern.MatchString(host) || err == nil && (ip.Zone() == "" || hostPattern.MatchString(ip.Zone()))
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}

func addressError(rest string, s scheme) error {
	_, address := cutLogin(rest)
	address, _ = cutPath(address)
	host, _, err := net.SplitHostPort(address)
	problem := "has no valid host and port"
	switch {
	case validHost(strings.Trim(address, "[]")) && strings.HasPrefix(address, "["), hostPattern.MatchString(address):
		problem = "has no port"
	case strings.Contains(address, "::") && !strings.HasPrefix(address, "["):
		problem = "needs brackets around an IPv6 address"
	case err == nil && validHost(host):
		problem = "needs a port from 1 to 65535"
	}
	return errors.New("a pool's URL " + problem + ": write it as " + s.name + "://HOST:PORT")
}
