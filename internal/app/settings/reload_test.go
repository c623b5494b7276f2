package settings

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
)

var first, second = &kernels.Spec{Name: "first"}, &kernels.Spec{Name: "second"}

func pools(t *testing.T, url string) []Pool {
	t.Helper()
	pool, err := stratum.ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	return []Pool{{Pool: pool}}
}

func TestDifferences(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"":                     func(s *Settings) { s.Warnings, s.Origins.File = []string{"ignoring"}, "lode.json" },
		"algo":                 func(s *Settings) { s.Miners[0].Algorithm = second },
		"pools":                func(s *Settings) { s.Miners[0].Pools = pools(t, "you@a:1") },
		"miners":               func(s *Settings) { s.Miners = append(s.Miners, Miner{Algorithm: second}) },
		"api-token serial-dag": func(s *Settings) { s.SerialDAG, s.APIToken = true, "new" },
		"cpu-dataset tstop":    func(s *Settings) { s.Miners[0].Tstop, s.Miners[0].CPUDataset = Temperatures{80}, "full" },
		"first-job-timeout":    func(s *Settings) { s.Miners[0].FirstJobTimeout = time.Second },
		"job-interval":         func(s *Settings) { s.Miners[0].Demo = &Jobs{JobInterval: time.Second} },
	} {
		before := Settings{Miners: []Miner{{Algorithm: first, Pools: pools(t, "me@a:1")}}}
		after := Settings{Miners: []Miner{{Algorithm: first, Pools: pools(t, "me@a:1")}}}
		change(&after)
		if got := strings.Join(Differences(before, after), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAReloadKeepsWhatNeedsARestart(t *testing.T) {
	read := Settings{Process: Process{
		TimeLimit: time.Hour, Benchmark: true,
		Scheduling: Scheduling{CPUAffinity: Mask{[]int{1}}, CPUPriority: 1, SerialDAG: true},
		Monitoring: Monitoring{Listen: ":1", APIBind: ":2", APIToken: "new"},
		Coins:      Coins{Vault: "coins.txt", Tag: "me"},
	}}
	next, needRestart, err := Reload(Settings{}, read)
	if want := strings.Fields("api-bind benchmark cpu-affinity cpu-priority listen time-limit vault"); err != nil || !slices.Equal(needRestart, want) {
		t.Errorf("got %q, %v", needRestart, err)
	}
	if taken := Differences(Settings{}, next); !slices.Equal(taken, []string{"api-token", "serial-dag", "tag"}) {
		t.Errorf("the reload takes %q", taken)
	}
}

func TestAReloadGivesANodesPasswordOnlyToThatNode(t *testing.T) {
	running := Settings{NodePasswords: NodePasswords{"secret": {NodeAt("http://n:1")}}}
	for url, refused := range map[string]bool{"me:secret@p:2": true, "me:other@p:2": false, "http://me:secret@n:1": false} {
		_, _, err := Reload(running, Settings{Miners: []Miner{{Algorithm: first, Pools: pools(t, url)}}})
		if (err != nil) != refused {
			t.Errorf("%s gives %v", url, err)
		}
	}
}

func TestLocate(t *testing.T) {
	origins := Origins{File: "lode.json", Keys: map[string]string{"threads": `lode.json:3:2: "Threads"`}}
	for flag, want := range map[string]string{"threads": `lode.json:3:2: "Threads": too many`, "devices": "too many"} {
		if got := origins.Locate(Wrong(flag, errors.New("too many"))); got.Error() != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
