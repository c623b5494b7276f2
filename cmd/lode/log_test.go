package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheLogsFolderIsMadeByARunAndNotByACheck(t *testing.T) {
	t.Chdir(t.TempDir())
	lode("config check -a deti --log-file logs/miner.log").want(t, exitDone)
	if made, err := os.ReadDir("."); err != nil || len(made) > 0 {
		t.Errorf("config check leaves %v, %v", made, err)
	}
	lode("demo --backend cpu -t 1 --listen 0 --time-limit 0.2 --log-file logs/miner.log").want(t, exitDone)
	if text, err := os.ReadFile("logs/miner.log"); !strings.Contains(string(text), "summary") {
		t.Errorf("the log has %q, %v", text, err)
	}
}

func TestALogThatCannotBeOpenedStopsNoCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, command := range []string{"demo --backend cpu -t 1 --listen 0", "bench --backend cpu -t 1", "pool --listen 127.0.0.1:0"} {
		lode(command+" --time-limit 0.5 --log-file .").want(t, exitDone, "cannot write the log")
	}
}
