package stratum

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
)

// maxRedirectWait caps how long a pool can leave the devices idle.
const maxRedirectWait = 3 * time.Second

// Redirects says where a pool may send the miner.
type Redirects int

// The policies. A redirect never changes the transport, so TLS and a proxy stay.
const (
	WithinDomain Redirects = iota // to the host that the operator named, or another of its domain
	Nowhere
	Anywhere
)

// A RedirectError ends a connection at the pool's request. The client's next
// connection, and only that one, goes to the new address.
type RedirectError struct {
	Address string
	Wait    time.Duration
}

func (e *RedirectError) Error() string { return "the pool asked for a new connection to " + e.Address }

// reconnect takes client.reconnect [host, port, seconds], all of them optional.
func (s *session) reconnect(m *message) {
	var params [3]json.RawMessage
	if !isEmpty(m.Params) && string(m.Params) != "{}" && json.Unmarshal(m.Params, &params) != nil {
		s.ignore("a redirect", errors.New("it has no list of values"))
		return
	}
	var wait time.Duration
	if seconds, _ := strconv.ParseFloat(scalar(params[2]), 64); seconds > 0 {
		wait = time.Duration(min(seconds, maxRedirectWait.Seconds()) * float64(time.Second))
	}
	s.redirect(scalar(params[0]), scalar(params[1]), wait)
}

func (s *session) redirect(host, port string, wait time.Duration) {
	thisHost, thisPort, _ := net.SplitHostPort(s.address)
	if port == "0" {
		port = ""
	}
	host, port = cmp.Or(strings.Trim(host, "[]"), thisHost), cmp.Or(port, thisPort)
	address := net.JoinHostPort(host, port)
	switch {
	case !validHost(host) || !validPort(port):
		s.ignore("a redirect", errors.New("it has no valid host and port"))
	case s.pool.Redirects == Nowhere && address != s.address:
		s.ignore("a redirect", fmt.Errorf("--no-redirect forbids going to %s", address))
	case s.pool.Redirects != Anywhere && !sameDomain(host, s.pool.host):
		s.ignore("a redirect", fmt.Errorf("%s is outside the pool's domain; --any-redirect would follow it", address))
	default:
		s.fail(&RedirectError{address, wait})
	}
}

// sameDomain compares registered domains, so a.co.uk and b.co.uk differ. IP
// addresses must be equal.
func sameDomain(a, b string) bool {
	domain := func(host string) string {
		host = strings.ToLower(strings.TrimSuffix(host, "."))
		if net.ParseIP(host) != nil {
			return host
		}
		registered, _ := publicsuffix.EffectiveTLDPlusOne(host)
		return cmp.Or(registered, host)
	}
	return domain(a) == domain(b)
}
