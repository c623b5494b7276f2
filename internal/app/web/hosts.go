package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Any web page can read from this server if its author points the page's own
// name at the rig's address, which is called DNS rebinding. The browser still
// sends that name as the Host, so the server answers only to names that no
// stranger controls.

const foreignHost = "lode does not answer to this host name: use the rig's IP address, or add the name with --allow-host"

// anyHostPaths are the routes that Prometheus and supervisors ask for, under
// names of their own making.
var anyHostPaths = []string{"/metrics", "/healthz", "/readyz"}

// hostForm matches a Host header, or a URL as it is copied from a browser.
var hostForm = regexp.MustCompile(`^(?:https?://)?(?:\[(.+)\]|([\w-]+(?:\.[\w-]+)*)\.?)(?::\d+)?(?:/.*)?$`)

// hostName returns the bare name or IP address in text, or "" if there is none.
func hostName(text string) string {
	text = strings.ToLower(text)
	switch match := hostForm.FindStringSubmatch(text); {
	case isIP(text):
		return text
	case match == nil:
		return ""
	case isIP(match[1]):
		return match[1]
	default:
		return match[2]
	}
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// CheckAllowedHosts refuses a value of --allow-host that no request could match.
// The error does not quote the value, which may be a URL with a password.
func CheckAllowedHosts(values []string) error {
	if i := slices.IndexFunc(values, func(value string) bool { return hostName(value) == "" }); i >= 0 {
		return fmt.Errorf("--allow-host: value %d is not a host name: give each name in full, as in rig1.lan, in ASCII and with no wildcard or login", i+1)
	}
	return nil
}

// machineNames returns the names that this machine has for itself. The fully
// qualified name comes from the hosts file alone, because a DNS server may be
// slow, and may be a stranger's.
func machineNames(ctx context.Context) []string {
	name, _ := os.Hostname()
	short, _, _ := strings.Cut(name, ".")
	hostsFile := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.ErrUnsupported
	}}
	qualified, _ := hostsFile.LookupCNAME(ctx, name)
	return []string{"localhost", name, short, short + ".local", qualified}
}

// A hostFilter says which requests are meant for this server.
type hostFilter struct {
	own      []string
	allowed  func() []string // may be nil
	loopback bool            // whether the listener is on a loopback address
}

func newHostFilter(ctx context.Context, address net.Addr, control Control) hostFilter {
	bound, _ := netip.ParseAddrPort(address.String())
	return hostFilter{append(machineNames(ctx), control.Listen), control.AllowedHosts, bound.Addr().IsLoopback()}
}

func (f hostFilter) accepts(r *http.Request) bool {
	// Every browser sends a Host, while a monitor that speaks HTTP/1.0 may not.
	if r.Host == "" || !f.loopback && slices.Contains(anyHostPaths, r.URL.Path) {
		return true
	}
	known, name := f.own, hostName(r.Host)
	if f.allowed != nil {
		known = slices.Concat(known, f.allowed())
	}
	return isIP(name) || name != "" && slices.ContainsFunc(known, func(text string) bool { return hostName(text) == name })
}

// admit passes on only the requests that the filter accepts.
func (f hostFilter) admit(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !f.accepts(r) {
			http.Error(w, foreignHost, http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	}
}
