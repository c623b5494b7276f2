package stratum

import (
	"errors"
	"regexp"
	"strings"
)

// A login may hold any punctuation, so some texts can be read as more than one
// URL. The wrong reading would show a password or send it to another host, so
// this file finds such texts, to be refused.

var (
	errSeveralURLs = errors.New("one value holds several URLs, or a login that looks like one: " +
		"give each pool its own -o, and put such a login in -u and -p")
	errUnclearHost = errors.New("it is not clear where the login in a pool's URL ends: " +
		"put the login in -u and -p, and write any @ after the host as %40")
)

// The parts of the patterns below.
const (
	hostText      = `([\w.-]+|\[[^\]]*\])`
	addressText   = hostText + `:\d+`
	separatorText = `[\s,;|]`
)

var (
	// Some pools take another pool's address as the end of a password, so only
	// text after such an address shows that the login holds a whole URL.
	urlInLogin = regexp.MustCompile(`://|@` + addressText + `\D|^` + addressText + `(/[^#?]*)?` + separatorText)
	// The first of two URLs may lack its port. A pool's options may follow an e-mail
	// address in a password too, but they have an equals sign.
	portlessURLInLogin = regexp.MustCompile(`@[\w-]+\.[\w.-]+` + separatorText + `[^=]*$`)
	// A web address needs no port.
	webURLInLogin = regexp.MustCompile(`(^|@)` + hostText + `(/[^:]*)?` + separatorText)
	urlAfterHost  = regexp.MustCompile(`\s|^[^?]*://|` + separatorText + `([\w+]+://|(\S*@)?` + addressText + `)`)
)

// checkReading refuses a split of a URL into a login, an address and a path, if the
// text could as well mean something else.
func checkReading(login, address, path string, c carrier) error {
	inLogin := urlInLogin.MatchString(login) || portlessURLInLogin.MatchString(login) || c != socket && webURLInLogin.MatchString(login)
	if inLogin || urlAfterHost.MatchString(path) {
		return errSeveralURLs
	}
	beforeAt, afterAt := cutLogin(path)
	var unclear bool
	switch {
	case beforeAt == "":
	case c != socket:
		// A password begins at a colon, and may run on to the path's last @.
		unclear = strings.Contains(login+address+beforeAt, ":")
	default:
		// The @ is that of an e-mail address, unless a wrong port follows it, or all
		// before it looks like USER:PASSWORD with a slash in the password.
		unclear = strings.Contains(afterAt, ":") || login == "" && strings.Count(beforeAt, "/") == 1
	}
	if unclear {
		return errUnclearHost
	}
	return nil
}
