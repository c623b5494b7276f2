package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/lodeminer/lode/stratum"
)

// Other miners take in pieces what lode takes as a URL or an address. Beside these
// there are url1, user1, pass1, url2, user2 and pass2, which are NBMiner's backups.
const (
	portPiece    = "port"
	dialectPiece = "dialect"

	listenHostPiece = "listen-host"
)

var (
	hostName    = newForm("a host's name", `[\w.-]+`)
	hostAlone   = regexp.MustCompile(`^([\w+]+://)?([\w.-]+|\[[[:xdigit:]:]+\])$`)
	openDialect = regexp.MustCompile(`^stratum(\+(tcp|ssl|tls))?$`)
)

// joinPieces puts the pieces together in the command line's layer.
func (inv *Invocation) joinPieces(line *layer, pieces []setting, own flagSet) error {
	if own["--listen"] != nil {
		if err := line.joinListen(named(pieces, listenHostPiece)); err != nil {
			return err
		}
		pieces = without(pieces, listenHostPiece)
	}
	if own["--url"] != nil {
		return cmp.Or(line.joinPorts(named(pieces, portPiece)), line.joinDialects(named(pieces, dialectPiece)), line.joinBackups(pieces))
	}
	for _, piece := range pieces {
		if err := inv.ignore(piece, false); err != nil {
			return err
		}
	}
	return nil
}

// urls returns the URLs among a layer's settings, to be changed in place.
func (l *layer) urls() (urls []*string) {
	for i, s := range l.settings {
		if s.name == "--url" && strings.TrimSpace(s.value) != "" {
			urls = append(urls, &l.settings[i].value)
		}
	}
	return urls
}

// join changes each URL by its piece, or all by the only one.
func join(urls []*string, pieces []setting, change func(url, piece string) string) error {
	if len(pieces) > 1 && len(pieces) != len(urls) {
		return fmt.Errorf("%d pools and %d of %s: give it once for all, or once for each", len(urls), len(pieces), pieces[0].origin)
	}
	for i := 0; i < len(urls) && len(pieces) > 0; i++ {
		*urls[i] = change(tidyValue(*urls[i]), strings.TrimSpace(pieces[i%len(pieces)].value))
	}
	return nil
}

func (l *layer) joinPorts(ports []setting) error {
	hosts := slices.DeleteFunc(l.urls(), func(url *string) bool { return !hostAlone.MatchString(tidyValue(*url)) })
	if len(ports) > 0 && len(hosts) == 0 {
		return fmt.Errorf("%s needs a host that has no port yet, as in --server HOST --port N", ports[0].origin)
	}
	return join(hosts, ports, func(host, port string) string { return host + ":" + port })
}

func (l *layer) joinDialects(dialects []setting) error {
	if len(dialects) > 0 && len(l.urls()) == 0 {
		return fmt.Errorf("%s is for the pools on the command line: for others, name the dialect in the URL's scheme", dialects[0].origin)
	}
	return join(l.urls(), dialects, withDialect)
}

// withDialect names a dialect in a URL's scheme, unless that names one already.
func withDialect(url, dialect string) string {
	scheme, rest := stratum.CutScheme(url)
	match := openDialect.FindStringSubmatch(cmp.Or(scheme, "stratum"))
	if match == nil {
		return url
	}
	return dialect + cmp.Or(match[1], "+tcp") + "://" + rest
}

func (l *layer) joinBackups(pieces []setting) error {
	for _, number := range []string{"1", "2"} {
		var entry []setting
		for _, key := range []string{"url", "user", "pass"} {
			for _, piece := range named(pieces, key+number) {
				entry = append(entry, setting{"--" + key, piece.value, piece.origin})
			}
		}
		switch urls := named(entry, "--url"); {
		case len(entry) == 0:
			continue
		case len(urls) != 1 || len(l.urls()) == 0:
			return fmt.Errorf("%s is for a backup, which needs one -o%s URL beside the main pool's -o URL", entry[0].origin, number)
		case urls[0].origin == "--url2" && len(l.pools) == 0:
			return errors.New("--url2 without --url1 is T-Rex's second coin: " + noDual)
		}
		l.pools = append(l.pools, entry)
	}
	return nil
}

// joinListen gives a host to a --listen that is a port alone, unless that is 0,
// which turns the server off.
func (l *layer) joinListen(hosts []setting) error {
	if len(hosts) == 0 {
		return nil
	}
	if err := checkOnce(hosts); err != nil {
		return err
	}
	host, ports := hosts[0], named(l.settings, "--listen")
	name := strings.Trim(host.value, " []")
	if _, err := netip.ParseAddr(name); err != nil && !hostName.matches(name) {
		return fmt.Errorf("%s takes a host with no port", host.origin)
	}
	if len(ports) == 0 || !aNumber.matches(ports[len(ports)-1].value) {
		return fmt.Errorf("%s needs a port, as in %[1]s HOST --apiport N", host.origin)
	}
	for i, s := range l.settings {
		if port := strings.TrimSpace(s.value); s.name == "--listen" && aNumber.matches(port) && port != "0" {
			l.settings[i].value = net.JoinHostPort(name, port)
		}
	}
	return nil
}
