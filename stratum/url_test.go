package stratum

import (
	"strings"
	"testing"
)

var goodURLs = []struct{ url, shown, login, password string }{
	{"pool.example:3333", "stratum+tcp://pool.example:3333", "", ""},
	{" STRATUM+SSL://pool.example:443/ \r\n", "stratum+ssl://pool.example:443", "", ""},
	{"stratum+tcp://pool.example:3333/#xnsub", "stratum+tcp://pool.example:3333", "", ""},
	{"[::1]:3333", "stratum+tcp://[::1]:3333", "", ""},
	{"stratum://w:p@[2001:db8::1]:3333", "stratum://[2001:db8::1]:3333", "w", "p"},
	{"stratum1+tcp://acct.246891.rig1:x@pool.example:3344", "stratum1+tcp://pool.example:3344", "acct.246891.rig1", "x"},
	{"stratum1+tcp://W@pool.example:9999/rig1/me@mail.example", "stratum1+tcp://pool.example:9999", "W/rig1/me@mail.example", ""},
	{"stratum1+tcp://pool.example:9999/W/rig1/me%40mail.example", "stratum1+tcp://pool.example:9999", "W/rig1/me@mail.example", ""},
	{"me@mail.example:pw@pool.example:1", "stratum+tcp://pool.example:1", "me@mail.example", "pw"},
	{"stratum://acct%2e1%40x.rig:50%@h:1", "stratum://h:1", "acct.1@x.rig", "50%"},
	{"stratum://`a:b%40`.rig:`p@h:2/`@h:1", "stratum://h:1", "a:b%40.rig", "p@h:2/"},
	{"stratum://w:ID=rig1,c=MAX,mc=MAX@h:1", "stratum://h:1", "w", "ID=rig1,c=MAX,mc=MAX"},
	{`stratum://w:12/#?@:+ "\` + "`" + `@h:1`, "stratum://h:1", "w", `12/#?@:+ "\` + "`"},
	{"wss://bridge.example/ws?pool=u@h:3333", "wss://bridge.example:443/ws", "", ""},
	{"ws://w:a/b@[::1]:80/x", "ws://[::1]:80/x", "w", "a/b"},
	{"http://node.example/0xW/rig1", "http://node.example:80/0xW/rig1", "", ""},
}

func TestParseURL(t *testing.T) {
	for _, c := range goodURLs {
		pool, err := ParseURL(c.url)
		if err != nil || pool.String() != c.shown || pool.Login() != c.login || pool.Password != c.password {
			t.Errorf("%q gives %v, login %q, password %q, error %v", c.url, pool, pool.Login(), pool.Password, err)
		}
	}
}

func TestSchemes(t *testing.T) {
	for names, want := range map[string]scheme{
		"stratum stratum+tcp tcp": {},
		"stratum+ssl stratum+tls stratum+tls12 stratum+tcps stratums stratumss": {tls: true},
		"stratum1+tcp":                {dialect: "stratum1"},
		"stratum2+ssl stratum2+tls":   {dialect: "stratum2", tls: true},
		"stratum3+tls12":              {dialect: "stratum3", tls: true},
		"ethproxy+ssl":                {dialect: "stratum1", tls: true, hint: true},
		"nicehash+tcp ethstratum+tcp": {dialect: "stratum2", hint: true},
		"stratum2+ws":                 {dialect: "stratum2", carrier: webSocket},
		"wss stratum+wss":             {carrier: webSocket, tls: true},
		"http getwork stratum+http":   {carrier: httpPost, dialect: "http"},
		"https":                       {carrier: httpPost, dialect: "http", tls: true},
	} {
		for name := range strings.FieldsSeq(names) {
			want.name = name
			if pool, err := ParseURL(strings.ToUpper(name) + "://h:1"); err != nil || pool.scheme != want {
				t.Errorf("%s gives %+v, %v", name, pool.scheme, err)
			}
		}
	}
}

func TestBadURLsAreExplainedWithoutThePassword(t *testing.T) {
	for url, phrase := range map[string]string{
		"":                                       "HOST:PORT",
		"ftp://w:secret@h:1":                     "unknown scheme ftp://",
		"stratum4+tcp://w:secret@h:1":            "stratum+tcp://",
		"stratum1+http://h:1":                    "unknown scheme",
		"stratum+tcp://w:secret@pool.example":    "no port",
		"stratum+tcp://w:secret":                 "port from 1 to 65535",
		"stratum+tcp://w:secret@h:65536":         "port from 1 to 65535",
		"h:0":                                    "port from 1 to 65535",
		"stratum+tcp://w:secret@:3333":           "no valid host",
		"stratum+tcp:/h:3333":                    "HOST:PORT",
		"2001:db8::1:3333":                       "brackets",
		"[::1]":                                  "no port",
		"stratum://W@pool.example/me@mail.exa":   "no port",
		"http://w:secret@h:port/me@mail.example": "HOST:PORT",
	} {
		_, err := ParseURL(url)
		if wantError(t, err, phrase); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%v shows the password", err)
		}
	}
}

func TestUserJoinsThePath(t *testing.T) {
	for path, want := range map[string]string{"": "W", "/rig1/me@mail.example": "W/rig1/me@mail.example", "/W.rig1": "W.rig1"} {
		pool, _ := ParseURL("h:1" + path)
		if pool.User = "W"; pool.Login() != want {
			t.Errorf("the path %q gives the login %q", path, pool.Login())
		}
	}
}

func TestSchemeMustSuitTheAlgorithm(t *testing.T) {
	for _, url := range []string{"stratum2+tcp://h:1", "http://h:1"} {
		pool, _ := ParseURL(url)
		_, err := NewClient(pool, Options{Rules: blockRules}, nil)
		wantError(t, err, "stratum+tcp://")
	}
}

func TestParseProxy(t *testing.T) {
	for text, want := range map[string]string{
		"127.0.0.1:9050":          "socks5://127.0.0.1:9050",
		"SOCKS5H://proxy.example": "socks5://proxy.example:1080",
		"socks5://u:p@ss@[::1]:1": "socks5://u:p%40ss@[::1]:1",
	} {
		if proxy, err := ParseProxy(text); err != nil || proxy.String() != want {
			t.Errorf("%q gives %v, %v", text, proxy, err)
		}
	}
	for _, text := range []string{"http://u:secret@h:1", "socks4://h:1", "u:secret@h:x", ""} {
		_, err := ParseProxy(text)
		if wantError(t, err, "socks5://"); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%v shows the password", err)
		}
	}
}

func TestParseFingerprint(t *testing.T) {
	if pin, err := ParseFingerprint(strings.Repeat("AB:", 31) + "ab"); err != nil || pin[31] != 0xab {
		t.Errorf("got %x, %v", pin, err)
	}
	_, err := ParseFingerprint("abab")
	wantError(t, err, "64 hex digits")
}
