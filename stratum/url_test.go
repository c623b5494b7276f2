package stratum

import (
	"math/rand/v2"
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
	{"http://node.example/0xW/me@mail.example", "http://node.example:80/0xW/me%40mail.example", "", ""},
	{"http://node.example:8888/0xW/me%40mail.example", "http://node.example:8888/0xW/me%40mail.example", "", ""},
	{"http://rpc:P@ss@node.example", "http://node.example:80", "rpc", "P@ss"},
	{"wss://bridge.example/?pool=stratum+tcp://h:1", "wss://bridge.example:443/", "", ""},
	{"w:Z@eth.example:3333@zil.example:1", "stratum+tcp://zil.example:1", "w", "Z@eth.example:3333"},
	{"w:me@mail.example,d=1@h:1", "stratum+tcp://h:1", "w", "me@mail.example,d=1"},
	{"pool.example:1/W/me@mail.example", "stratum+tcp://pool.example:1", "W/me@mail.example", ""},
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
		"http://rpc:secret@ssw0rd#1@h:8332":      "where the login",
		"http://rpc:7/secret@h:8332":             "where the login",
		"http://rpc:7/secret@h:99999":            "where the login",
		"ws://rpc:7?secret@h":                    "where the login",
		"stratum://w:7/secret@pool.example":      "where the login",
		"stratum://w.rig:7/secret@pool.example":  "where the login",
		"w:secret@a.example,v:pw@b.example:2":    "several URLs",
		"stratum://w.rig:7/secret@h:99999":       "where the login",
		"http://w:secret@h:port/me@mail.example": "HOST:PORT",
	} {
		_, err := ParseURL(url)
		if wantError(t, err, phrase); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%v shows the password", err)
		}
	}
}

var everyScheme = strings.Fields(`stratum:// stratum+tcp:// stratum+ssl:// stratum1+tcp:// stratum2+ws:// nicehash+tcp://
	ws:// wss:// http:// https:// getwork:// stratum+http://`)

// randomPassword has any printable characters, and favours what a URL gives a meaning.
func randomPassword(random *rand.Rand) string {
	parts := []string{"@", ":", "/", "?", "#", " ", ",", "`", "%", "://", "7", "80", "a.b", "[::1]", "é"}
	var password strings.Builder
	for range 1 + random.IntN(8) {
		if random.IntN(2) == 0 {
			password.WriteString(parts[random.IntN(len(parts))])
		} else {
			password.WriteByte(byte(' ' + random.IntN('~'-' '+1)))
		}
	}
	return password.String()
}

func TestAnyPasswordGivesTheRightHostOrARefusalThatHidesIt(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 5000
	for range rounds {
		password := randomPassword(random)
		for _, scheme := range append(everyScheme, "") {
			user := []string{"rpc", "W.rig1"}[random.IntN(2)]
			address := []string{"127.0.0.1:8332", "[::1]:1", "node.example:80/path", "node.example"}[random.IntN(4)]
			bare, err := ParseURL(scheme + address)
			if err != nil || scheme == "" && strings.HasPrefix(password, "//") {
				continue // this scheme needs a port, or the user has become the scheme
			}
			text := scheme + user + ":" + password + "@" + address
			pool, err := ParseURL(text)
			verbatim := !strings.ContainsAny(password, "%`")
			switch {
			case err == errSeveralURLs || err == errUnclearHost: //nolint:errorlint // a wrapped one could quote the URL
			case err != nil:
				if !strings.HasSuffix(err.Error(), "://HOST:PORT") || !strings.Contains(address, "node.example") {
					t.Errorf("%q gives %v", text, err)
				}
			case pool.String() != bare.String() || pool.User != user || verbatim && pool.Password != password:
				t.Errorf("%q gives %v, for %q with %q", text, pool, pool.User, pool.Password)
			default:
				taken++
			}
		}
	}
	if taken < rounds*len(everyScheme)/2 {
		t.Errorf("only %d URLs were taken", taken)
	}
}

func TestTwoURLsInOneValueAreRefused(t *testing.T) {
	var urls []string
	for _, scheme := range []string{"", "stratum+tcp://", "http://", "wss://"} {
		for _, rest := range []string{"a.example:1", "me@a.example:1", "me:secret@a.example:1", "me:secret@[::1]:1/rig", "a.example:1/"} {
			urls = append(urls, scheme+rest)
		}
	}
	urls = append(urls, "http://a.example", "http://me:secret@a.example", "ws://a.example/path?key=secret")
	for _, first := range urls {
		for _, second := range urls {
			for _, between := range []string{" ", ",", ", ", ";", "|", "\t", "\n"} {
				if pool, err := ParseURL(first + between + second); err == nil || strings.Contains(err.Error(), "secret") {
					t.Errorf("%q gives %v, %v", first+between+second, pool, err)
				}
			}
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
	for _, text := range []string{"http://u:secret@h:1", "socks4://h:1", "u:secret@h:x", "", "u:secret@a:1,u@b:2"} {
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
