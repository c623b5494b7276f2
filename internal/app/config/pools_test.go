package config

import (
	"strings"
	"testing"
)

func TestWhoseLoginEachPoolGets(t *testing.T) {
	mixed := write(t, `{"user": "file", "pools": [{"url": "a:1"}, {"url": "b:2", "user": "own", "pass": "ownpw"}]}`)
	allOwn := write(t, `{"pools": [{"url": "a:1", "userpass": "own:ownpw"}]}`)
	different := write(t, `{"pools": [{"url": "a:1", "user": "one", "pass": "pw"}, {"url": "b:2", "user": "two", "pass": "pw"}]}`)
	both := write(t, `{"user": "me", "pools": [{"url": "b:2"}, {"url": "c:3", "enabled": false}], "url": "a:1"}`)
	for line, want := range map[string]string{
		"-o a:1 -o b:2 -u me -p pw":              "a:1 me pw; b:2 me pw",
		"-o a:1 -o you:theirs@b:2 -u me -p pw":   "a:1 me pw; b:2 you theirs",
		"-o a:1 -u me -p pw -o b:2 -u you":       "a:1 me pw; b:2 you pw",
		"-o a:1 -O me:pw -o b:2 -O you:theirs":   "a:1 me pw; b:2 you theirs",
		"-o a:1 -o you.rig@b:2 -u me -w rig":     "a:1 me.rig x; b:2 you.rig x",
		"--pool stratum1+tcp://me@a:1/rig/m@e.x": "a:1 me/rig/m@e.x x",
		"-c " + mixed:                            "a:1 file x; b:2 own ownpw",
		"-c " + mixed + " -u flag":               "a:1 flag x; b:2 own ownpw",
		"-c " + mixed + " -o c:3":                "c:3 file x",
		"-c " + allOwn + " -u flag":              "a:1 flag ownpw",
		"LODE_PASS=variable -c " + allOwn:        "a:1 own variable",
		"-c " + different + " -O flag:new":       "a:1 one new; b:2 two new",
		"-c " + both:                             "a:1 me x; b:2 me x",
	} {
		if got := mustParse(t, strings.Fields(line)...).logins(); got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
	if got := mustParse(t, "-c", different, "-u", "flag").Warnings; len(got) != 1 || !strings.Contains(got[0], "ignoring -u") {
		t.Errorf("a flag with no effect warns %q", got)
	}
}

func TestEachPoolKeepsItsOwnFactorAndPin(t *testing.T) {
	pin := strings.Repeat("ab", 32)
	path := write(t, `{"user": "me", "diff-factor": 2, "pools": [
		{"url": "a:1", "diff-factor": 256, "tls": true, "tls-fingerprint": "`+pin+`"}, {"url": "b:2"}]}`)
	pools := mustParse(t, "-c", path).targets
	if a, b := pools[0], pools[1]; a.DiffFactor.RatString() != "256" || len(a.Fingerprint) != 32 ||
		b.DiffFactor.RatString() != "2" || b.Fingerprint != nil {
		t.Errorf("got %+v and %+v", a.Settings, b.Settings)
	}
}

func TestTLSSwitch(t *testing.T) {
	for url, want := range map[string]string{
		"a:1": "stratum+ssl://a:1", "STRATUM+TCP://a:1": "stratum+ssl://a:1", "stratum2+tcp://a:1": "stratum2+ssl://a:1",
		"me@a:1/rig": "stratum+ssl://a:1", "stratum://a:1": "stratum+ssl://a:1", "ws://a:1/p": "wss://a:1/p",
		"http://a:1": "https://a:1", "stratum+ssl://a:1": "stratum+ssl://a:1",
	} {
		if got := mustParse(t, "-o", url, "-u", "me", "--tls").targets[0].String(); got != want {
			t.Errorf("%s gives %s, want %s", url, got, want)
		}
	}
}

func TestASwitchTakesOnAndOff(t *testing.T) {
	for line, want := range map[string]bool{
		"--tls on": true, "--tls OFF": false, "--tls mine": true, "LODE_TLS=On": true, "LODE_TLS=1 --tls=no": false,
	} {
		if got := mustParse(t, strings.Fields(line)...).TLS; got != want {
			t.Errorf("%s gives %t", line, got)
		}
	}
	_, err := parse("LODE_TLS=maybe")
	wantError(t, err, "LODE_TLS", "true or false")
}
