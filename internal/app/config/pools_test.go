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
		"-o a:1 -o b:2 -u me -p pw":                        "a:1 me pw; b:2 me pw",
		"-o a:1 -o you:theirs@b:2 -u me -p pw":             "a:1 me pw; b:2 you theirs",
		"-o a:1 -u me -p x -o b:2 -u you":                  "a:1 me x; b:2 you x",
		"-oa:1 -ua -px -ob:2 -ub -px -oc:3 -uc":            "a:1 a x; b:2 b x; c:3 c x",
		"LODE_URL=a:1,b:2 -u a -p A -u b -p B":             "a:1 a A; b:2 b B",
		"-o a:1 -u a -p A -o1 b:2 -u1 b -p x":              "a:1 a A; b:2 b x",
		"-o a:1 -u a --url= -o c:3 -u c":                   "a:1 a x; c:3 c x",
		"-c " + both + " -w rig -w rig":                    "a:1 me.rig x; b:2 me.rig x",
		"LODE_PASS=x LODE_USERPASS=me:pw LODE_URL=a:1,b:2": "a:1 me pw; b:2 me pw",
		"LODE_PASS=pw -o me@a:1 -o me@b:2":                 "a:1 me pw; b:2 me pw",
		"-o a:1 -O me:pw -o b:2 -O you:theirs":             "a:1 me pw; b:2 you theirs",
		"-o a:1 -o you.rig@b:2 -u me -w rig":               "a:1 me.rig x; b:2 you.rig x",
		"--pool stratum1+tcp://me@a:1/rig/m@e.x":           "a:1 me/rig/m@e.x x",
		"-c " + mixed:                                      "a:1 file x; b:2 own ownpw",
		"-c " + mixed + " -u flag":                         "a:1 flag x; b:2 own ownpw",
		"-c " + mixed + " -o c:3":                          "c:3 file x",
		"-c " + allOwn + " -u flag":                        "a:1 flag ownpw",
		"LODE_PASS=variable -c " + allOwn:                  "a:1 own variable",
		"-c " + different + " -p new":                      "a:1 one new; b:2 two new",
		"-c " + both:                                       "a:1 me x; b:2 me x",
	} {
		if got := mustParse(t, strings.Fields(line)...).logins(); got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
	_, err := parse("-c", different, "-u", "flag")
	wantError(t, err, "-u would have no effect")
	if got := mustParse(t, "LODE_USER=variable", "-c", different).Warnings; len(got) != 1 || !strings.Contains(got[0], "ignoring LODE_USER") {
		t.Errorf("a variable with no effect warns %q", got)
	}
}

func TestOnePasswordForSeveralUsersIsAmbiguous(t *testing.T) {
	for _, line := range []string{
		"-o a:1 -u me -p hunter2 -o b:2 -u you",
		"-o a:1 -u me -o b:2 -u me -p hunter2",
		"-o a:1 -O me:hunter2 -o b:2 -u you",
		"-o a:1 -u me -p hunter2 -o you@b:2",
		"-o a:1 -u me -p hunter2 -o1 b:2 -u1 you",
		"-o a:1 -u me --pass-file " + write(t, "hunter2") + " -o b:2 -u you",
		"LODE_PASS=hunter2 -o a:1 -u me -o b:2 -u you",
		"LODE_PASS=hunter2 LODE_URL=me@a:1\tyou@b:2",
		"LODE_URL=a:1,b:2 -u me -p hunter2 -u you",
		"-p hunter2 -c " + write(t, `{"pools": [{"url": "me@a:1"}, {"url": "you@b:2"}]}`),
		"-c " + write(t, `{"algo": "etc", "user": "rpc", "pass": "hunter2", "url": ["http://n:1", "you@b:2"]}`),
		"-a sha256d -o http://me@n:1 -o http://you@m:1 -p hunter2",
	} {
		_, err := parse(strings.Split(line, " ")...)
		wantError(t, err, "ambiguous", "-p once for each pool")
	}
	file := write(t, `{"pass": "d=8", "pools": [{"url": "a:1"}, {"url": "b:2", "disabled": true}]}`)
	for line, want := range map[string]string{
		"-oa:1 -ua -phunter2 -ob:2 -ub -phunter2 -oc:3 -uc": "3 pools and 2 of --pass",
		"--url= -u a -p hunter2 -o b:2 -u b":                "1 pools and 2 of --user",
		"-o a:1 -u a -p x -p hunter2 -o1 b:2 -u1 b -p1 pw":  "a backup has its own",
		"-c " + file + " -u a -p hunter2 -u b":              "put it in their entries",
		"-c " + file + " -u a --tls off --tls on":           "put it in their entries",
	} {
		_, err := parse(strings.Fields(line)...)
		wantError(t, err, want)
	}
}

func TestTwoURLsInOneValueAreTwoPoolsOrRefused(t *testing.T) {
	for _, args := range [][]string{
		{"-o", "me:hunter2@a:1 you:pw@b:2"},
		{"-o", "a:1,you:hunter2@b:2"},
		{"LODE_URL=stratum+tcp://me:hunter2@a:1,stratum+tcp://you:pw@b:2"},
		{"-c", write(t, `{"url": "me:hunter2@a:1, you@b:2"}`)},
	} {
		_, err := parse(args...)
		wantError(t, err, "several URLs")
	}
	_, err := parse("LODE_URL=http://rpc:12 hunter2@n:1")
	wantError(t, err, "LODE_URL", "%20")
}

func TestEachPoolHasItsOwnSwitches(t *testing.T) {
	for line, want := range map[string]string{
		"--pool a:1 --tls on --pool b:2 --tls off":               "ssl tcp",
		"--pool a:1 --tls off --pool b:2 --tls on":               "tcp ssl",
		"--pool a:1 --ssl 1 --pool b:2 --tls off":                "ssl tcp",
		"-o a:1 -o1 b:2 --ssl 1 --ssl 0":                         "ssl tcp",
		"LODE_URL=a:1,b:2 --tls on --tls off":                    "ssl tcp",
		"--pool a:1 --tls on --pool b:2":                         "ssl ssl",
		"--pool a:1 --tls 1 --pool b:2 --tls --pool c:3":         "ssl ssl ssl",
		"--tls -o a:1 --tls-insecure=0 -o b:2 --tls-insecure on": "ssl ssl-insecure",
	} {
		var got []string
		for _, pool := range mustParse(t, strings.Fields(line+" -u me")...).targets {
			got = append(got, pool.String()[len("stratum+"):][:3]+map[bool]string{true: "-insecure"}[pool.Insecure])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func TestAFingerprintNeedsTLS(t *testing.T) {
	pin := strings.Repeat("ab", 32)
	_, err := parse("-o", "me@a:1", "--tls-fingerprint", pin)
	wantError(t, err, "a:1, which has no TLS")
	_, err = parse("-c", write(t, `{"pools": [{"url": "ssl://me@a:1"}, {"url": "me@b:2", "tls-fingerprint": "`+pin+`"}]}`))
	wantError(t, err, "b:2, which has no TLS")
	mustParse(t, "-o", "ssl://me@a:1", "-o", "me@b:2", "--tls-fingerprint", pin)
}

func TestEachPoolKeepsItsOwnFactorAndPin(t *testing.T) {
	pin := strings.Repeat("ab", 32)
	path := write(t, `{"user": "me", "diff-factor": 2, "pools": [
		{"url": "a:1", "diff-factor": 256, "multiply-target": true, "tls": true, "tls-fingerprint": "`+pin+`"}, {"url": "b:2"}]}`)
	pools := mustParse(t, "-c", path).targets
	if a, b := pools[0], pools[1]; a.DiffFactor.RatString() != "256" || len(a.Fingerprint) != 32 || !a.MultiplyTarget ||
		b.DiffFactor.RatString() != "2" || b.Fingerprint != nil || b.MultiplyTarget {
		t.Errorf("got %+v and %+v", a.Settings, b.Settings)
	}
}

func TestTLSSwitch(t *testing.T) {
	for url, want := range map[string]string{
		"a:1": "stratum+ssl://a:1", "STRATUM+TCP://a:1": "stratum+ssl://a:1", "stratum2+tcp://a:1": "stratum2+ssl://a:1",
		"me@a:1/rig": "stratum+ssl://a:1", "stratum://a:1": "stratum+ssl://a:1", "ws://a:1/p": "wss://a:1/p",
		"http://a:1": "https://a:1", "stratum+ssl://a:1": "stratum+ssl://a:1", "tcp://a:1": "ssl://a:1", "getwork://a": "stratum+https://a:443",
		"stratum+http://a:1": "stratum+https://a:1", "stratum2+ws://a:1": "stratum2+wss://a:1", "stratums://a:1": "stratums://a:1",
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
