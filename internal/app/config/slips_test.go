package config

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestWhatCannotBeDoneAsMeantIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		"-a keccak -a sha256d":            `-a "keccak" and -a "sha256d" are two algorithms`,
		"-a x11 -k keccak":                "two algorithms",
		"-a ethash --coin etc":            "two algorithms",
		"-c a.json -c b.json":             "-c is given twice",
		"-p “hunter2”":                    "-p is in curly quotes",
		"-o a:1 -u “W”.rig":               "has a quote",
		"-o a:1 -u W -w rig”":             "has a quote",
		"-o stratum+tcp://“me”@a:1":       "has a quote",
		"-o a:1 -u W -w %RIG_NAME%":       "%RIG_NAME%, and no such variable is set",
		"-o a:1 -u W.$HOSTNAME":           "variable that nothing has expanded",
		"-o a:1 -u W -w $(hostname)":      "variable that nothing has expanded",
		"-o W@a:1/%HOSTNAME%":             "variable that nothing has expanded",
		"-o W.%DEVICE%@a:1":               "nothing has expanded",
		"-o a:1 -u <WALLET>":              "placeholder",
		"-a ethash -o http://a:1/%WAL%":   "nothing has expanded",
		"-a ethash -o http://a:1/“W”":     "has a quote",
		"LODE_LOW_LOAD=1":                 "full load",
		"LODE_TEMP_LIMIT=80":              "use LODE_TSTOP",
		"LODE_SSL=1":                      "use LODE_TLS",
		"--plimit 100":                    "--power-limit",
		"LODE_PLIMIT=150":                 "--power-limit",
		"--tlimit=70":                     "--tstop",
		"--pstate 0":                      "--core-clock",
		"--pool-disabled 1":               "disable it",
		"LODE_URL=w@a:1 --proto stratum":  "--proto is for the pools on the command line",
		"--server a:1 -u W -t 70":         "--tstop",
		"--server a:1 -u W -w 0":          "watchdog",
		"-b 0.0.0.0 --api-allow 10.0.0.1": "would answer anyone",
		"pause -d 1":                      "lode pause takes no -d: the reason",
		"pause --port 1":                  "lode pause takes no --port",

		"-c " + write(t, `{"plimit": 150}`):                                  "--power-limit",
		"-c " + write(t, `{"dry-run": true}`):                                "only on the command line",
		"-c " + write(t, `{"pools": [{"url": "me@a:1", "max-temp": 80}]}`):   "move it to the top level",
		"-c " + write(t, `{"api-bind": "0.0.0.0", "api-allow": "10.0.0.1"}`): "would answer anyone",
	} {
		t.Run(line, func(t *testing.T) {
			_, err := parse(strings.Fields(line)...)
			wantError(t, err, want)
		})
	}
}

func TestWhatIsHarmlessDrawsAtMostAWarning(t *testing.T) {
	for line, want := range map[string][]string{
		"-a keccak -k MaxCoin --keccak":    nil,
		"LODE_ALGO=keccak -a sha256d":      nil,
		"-a kawpow --coin aipg":            {`ignoring --coin "aipg"`},
		"--no-watchdog --no-watchdog":      {"--no-watchdog"},
		"--extra-dag-epoch -1,0":           {"--extra-dag-epoch"},
		"-o a:1 -o b:2 -uw --tls --tls on": nil,
		"--lhr_tune -1 70 -1":              {"--lhr-tune"},
		"-p it’s":                          nil,
		"-b 4068 --api-allow 10.0.0.1":     {"--api-allow"},
		"-b 0.0.0.0 --api-allow W:0/0":     {"--api-allow"},
		"pause -q":                         {"ignoring -q"},
		"bench --server a --port 1 -k etc": {"ignoring --server", "ignoring --port"},

		"-c " + write(t, `{"plimit": null, "tlimit": "", "dry-run": false}`): {"plimit", "tlimit"},
	} {
		if got := mustParse(t, strings.Fields(line)...).Warnings; !slices.EqualFunc(got, want, strings.Contains) {
			t.Errorf("%s warns %q, want %q", line, got, want)
		}
	}
}

func TestALoginIsSentAsItWasMeant(t *testing.T) {
	name, _ := os.Hostname()
	host, _, _ := strings.Cut(name, ".")
	for line, want := range map[string]string{
		"-o a:1 -u “W.rig”":                        "W.rig",
		"LODE_USER='W' -o ‘a:1’ -w \"rig\"":        "W.rig",
		"-o a:1 -u W -w Bob’s-rig":                 "W.Bob’s-rig",
		"-o a:1 -u W -w %HOSTNAME%":                "W." + host,
		"-o W.%computername%@a:1":                  "W." + host,
		"LODE_X1=shed -o a:1 -u W.%lode_x1%-2":     "W.shed-2",
		"-o a:1 -u W1+50%+W2+50% -p ID=%HOSTNAME%": "W1+50%+W2+50%",
	} {
		if got := mustParse(t, strings.Fields(line)...).targets[0].Login(); got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
}

func TestAPathMayStartAtHome(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("USERPROFILE", "/home/me")
	if got := mustParse(t, "-c", write(t, `{"log-file": "~/lode.log", "vault": "~vault"}`)); got.LogFile != "/home/me/lode.log" || got.Vault != "~vault" {
		t.Errorf("got %q and %q", got.LogFile, got.Vault)
	}
}

func TestLimits(t *testing.T) {
	list := func(item string, count int) string { return "[" + strings.Repeat(item+",", count) + "]" }
	for want, lines := range map[string][][]string{
		"20000 keys and values": {
			{"-c", write(t, `{"devices": `+list("0", 400_000)+`}`)},
			{"-c", write(t, `{"url": `+list(`"me@a:1"`, 50_000)+`}`)},
			{"-c", write(t, `{`+strings.Repeat(`"bell":1,`, 100_000)+`}`)},
		},
		"256 pools": {
			{"-c", write(t, `{"pools": `+list(`{"url": "me@a:1"}`, maxPools+1)+`}`)},
			{"LODE_URL=" + strings.Repeat("me@a:1 ", 10_000)},
		},
		"1024 items": {
			{"-c", write(t, `{"tstop": `+list("80", maxItems+1)+`}`)},
			{"-d", strings.Repeat("0,", maxItems+1)},
		},
		"16 KiB": {
			{"-c", write(t, `{"devices": "`+strings.Repeat("0,", 400_000)+`"}`)},
			{"-o", strings.Repeat("a@", 50_000)},
			{"-f", strings.Repeat("7", 100_000)},
		},
		"256 joined letters": {{"-" + strings.Repeat("q", 100_000)}},
		"256 bytes":          {{"--" + strings.Repeat("x", 100_000)}, {"-q", "--" + strings.Repeat("x", 100_000) + "=1"}},
		"10000 arguments":    {slices.Repeat([]string{"-q"}, maxArguments+1)},
	} {
		for _, args := range lines {
			_, err := parse(args...)
			wantError(t, err, "over the limit of "+want)
		}
	}
	largest := `{"pools": ` + list(`{"url": "me@a:1"}`, maxPools) + `, "devices": ` + list("0", maxItems) + `}`
	if got := mustParse(t, "-c", write(t, largest)); len(got.targets) != maxPools || len(got.Devices) != maxItems {
		t.Errorf("%d pools and %d devices", len(got.targets), len(got.Devices))
	}
}
