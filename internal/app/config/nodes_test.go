package config

import (
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/app/settings"
)

func TestHTTPNamesANodeOnlyForSomeAlgorithms(t *testing.T) {
	own := write(t, `{"pools": [{"url": "http://n:1", "algo": "sha256d"}]}`)
	for line, want := range map[string]bool{
		"-a sha256d -o http://n:1": true, "-a sha256d -o HTTPS://n": true, "-a sha256d -o http://n:1 --tls": true, "-c " + own: true,
		"-a ethash -o http://n:1": false, "-a sha256d -o me@n:1": false, "-a sha256d -o ws://me@n:1": false,
	} {
		if got := mustParse(t, strings.Fields(line)...).targets[0].Node; got != want {
			t.Errorf("%s: a node is %t", line, got)
		}
	}
}

func TestWhoseLoginANodeGets(t *testing.T) {
	for line, want := range map[string]string{
		"-o http://n:1 -u rpc -p secret -w rig":                       "n:1 rpc secret",
		"-o http://n:1":                                               "n:1  ",
		"-o http://rpc:secret@n:1 -o p:2 -u me -p pw -w rig":          "n:1 rpc secret; p:2 me.rig pw",
		"-o http://n:1 -u rpc -p secret -o p:2 -u me -p pw":           "n:1 rpc secret; p:2 me pw",
		"-o p:2 -O me:pw -o http://n:1 -O rpc:secret":                 "p:2 me pw; n:1 rpc secret",
		"-o me:pw@p:2 -o http://n:1 -u rpc -p secret":                 "p:2 me pw; n:1 rpc secret",
		"-o http://n:1 --rpc-cookie c -o p:2 -u me -p pw":             "n:1  ; p:2 me pw",
		"-o http://n:1 -o http://m:1 -u rpc -p secret":                "n:1 rpc secret; m:1 rpc secret",
		"-o http://n:1 -o http://rpc:secret@m:1 --rpc-cookie .cookie": "n:1  ; m:1 rpc secret",
	} {
		if got := mustParse(t, strings.Fields("-a sha256d "+line)...).logins(); got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func TestANodesPasswordNeverGoesToAPool(t *testing.T) {
	const login = `"algo": "sha256d", "user": "rpc", "pass": "secret"`
	alone := write(t, `{`+login+`, "url": "http://n:1"}`)
	for _, line := range []string{
		"-a sha256d -o http://n:1 -o p:2 -u rpc -p secret",
		"-a sha256d -o p:2 -u me -o http://n:1 -u rpc -p secret",
		"-a sha256d -o me@p:2 -o http://n:1 -O rpc:secret",
		"-a sha256d -o http://rpc:secret@n:1 -o p:2 -u me -p secret",
		"LODE_PASS=secret -a sha256d -o http://rpc@n:1 -o me@p:2",
		"-c " + alone + " -o p:2 -u me",
		"LODE_URL=p:2 -c " + alone + " -a ethash",
		"-c " + alone + " -a kawpow -o p:2 -u me",
		"-c " + write(t, `{`+login+`, "url": "http://n:1", "coinbase-addr": "A"}`) + " -a etchash -o http://p:2 -u me",
		"-c " + write(t, `{`+login+`, "url": "http://n:1", "rpc-cookie": "c"}`) + " -o p:2 -u me",
		"-c " + write(t, `{`+login+`, "url": "http://admin:other@n:1"}`) + " -o p:2 -u me",
		"-c " + write(t, `{"algo": "etc", "pass": "secret", "coinbase-addr": "A", "pools": [{"url": "http://n:1", "disabled": true}, {"url": "http://me@p:2"}]}`),
		"-c " + alone + " -a ethash -o http://p:2 -u me",
		"LODE_PASS=newsecret -c " + alone + " -o p:2 -u me",
		"-c " + write(t, `{"user": "rpc", "pass": "secret", "url": "http://n:1"}`) + " -a kawpow -o p:2 -u me",
		"-c " + write(t, `{"user": "rpc", "pass": "secret", "url": "http://n:1"}`) + " -a ethash -o p:2 -u me",
		"-c " + write(t, `{"algo": "kawpow", "user": "rpc", "pass": "secret", "url": "http://n:1"}`) + " -o p:2 -u me",
		"-c " + write(t, `{"algo": "kawpow", "pass": "secret", "pools": [{"url": "http://n:1", "disabled": true}, {"url": "me@p:2"}]}`),
		"-c " + write(t, `{"algo": "ethash", "pass": "secret", "pools": [{"url": "HTTP://n:1", "disabled": true}, {"url": "me@p:2"}]}`),
		"-c " + write(t, `{"algo": "kawpow", "pass": "secret", "pools": [{"url": "http://n:port", "disabled": true}, {"url": "me@p:2"}]}`),
		"LODE_PASS=secret -c " + write(t, `{"algo": "kawpow", "pools": [{"url": "http://rpc@n:1", "disabled": true}, {"url": "me@p:2"}]}`),
		"-a ethash -c " + write(t, `{`+login+`, "url": ["http://n:1", "me@p:2"]}`),
		"-a ethash -o http://n:1 -o me@p:2 -O rpc:secret --coinbase-addr A",
		"-c " + write(t, `{`+login+`, "coinbase-addr": "A"}`) + " -o p:2 -u me",
		"-c " + write(t, `{`+login+`, "pools": [{"url": "http://n:1", "enabled": false}, {"url": "me@p:2"}]}`),
		"-c " + write(t, `{"pass": "secret", "pools": [{"url": "me@p:2", "algo": "ethash"}, {"url": "http://rpc@n:1", "algo": "sha256d"}]}`),
	} {
		_, err := parse(strings.Fields(line)...)
		if err == nil || !strings.Contains(err.Error(), "would be sent to the pool") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v", line, err)
		}
	}
	mustParse(t, "-c", alone, "-o", "p:2", "-O", "me:pw")

	_, err := parse(strings.Fields("-a sha256d -o http://n:1 -p secret -o p:2 -p pw -u me")...)
	wantError(t, err, "one -u cannot serve both")
	_, err = parse("-c", alone, "-a", "kawpow", "-o", "p:2", "-p", "x")
	wantError(t, err, "one -u cannot serve both the node http://n:1")
}

func TestAPoolsOwnLoginIsNotTakenForANodes(t *testing.T) {
	disabled := write(t, `{"algo": "kawpow", "user": "rpc", "pass": "secret", "coinbase-addr": "A",
		"pools": [{"url": "http://n:1", "disabled": true}, {"url": "p:2"}]}`)
	getwork := write(t, `{"user": "me", "pass": "pw", "url": ["http://g:1", "p:2"]}`)
	for line, want := range map[string]string{
		"-c " + disabled + " -u me -p pw":                    "p:2 me pw",
		"-c " + disabled + " -u me -p x":                     "p:2 me x",
		"LODE_USER=me LODE_PASS=pw -c " + disabled:           "p:2 me pw",
		"-a ethash -c " + getwork:                            "g:1 me pw; p:2 me pw",
		"-a ethash -o http://n:1 -O me:pw --coinbase-addr A": "n:1 me pw",
		"-o p:2 -c " + write(t, `{"algo": "etc", "user": "me", "pass": "pw", "url": "http://g:1"}`):                         "p:2 me pw",
		"-o p:2 -c " + write(t, `{"algo": "sha256d", "user": "me", "pass": "pw", "url": ["http://rpc:secret@n:1", "q:3"]}`): "p:2 me pw",
		"LODE_PASS=pw -o me@p:2 -c " + write(t, `{"algo": "sha256d", "url": "http://n:1", "rpc-cookie": "c"}`):              "p:2 me pw",
		"-c " + disabled + " -a etchash -o http://g:1 -o p:2 -u me -p pw":                                                   "g:1 me pw; p:2 me pw",
	} {
		if got := mustParse(t, strings.Fields(line)...).logins(); got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func TestAPasswordDoesNotFollowAReloadToAPool(t *testing.T) {
	read := func(url string) settings.Settings {
		return mustParse(t, "-c", write(t, `{"url": "`+url+`"}`), "-a", "sha256d", "-p", "secret").settings()
	}
	second, _, err := settings.Reload(read("http://rpc@n:1"), read("me:pw@p:2"))
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = settings.Reload(second, read("me@p:2"))
	wantError(t, err, "the password of the node http://n:1")
}

func TestFlagsForANodeOnlyWarnWithoutOne(t *testing.T) {
	const flags = " --coinbase-addr A --coinbase-sig S --no-longpoll"
	for line, want := range map[string]int{"-a sha256d -o me@p:2": 3, "-a ethash -o http://n:1": 3, "-a sha256d -o http://n:1": 0} {
		if got := mustParse(t, strings.Fields(line+flags)...).Warnings; len(got) != want {
			t.Errorf("%s warns %q", line, got)
		}
	}
}
