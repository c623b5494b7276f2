package web

import (
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/statustest"
	"github.com/lodeminer/lode/internal/testenv"
)

// browse returns the page as Chromium has it after three polls, of which the
// miner answers those that it is told to.
func browse(t *testing.T, snapshot status.Snapshot, answers ...bool) string {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		testenv.Missing(t, "chromium")
	}
	var polls atomic.Int32
	handler := withHeaders(routes(statustest.NewMiner(snapshot), Control{}, &history{}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/status" && !answers[min(int(polls.Add(1)), len(answers))-1] {
			panic(http.ErrAbortHandler)
		}
		handler(w, r)
	}))
	server.Config.SetKeepAlivesEnabled(false) // or Chromium would retry by itself
	defer server.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var console strings.Builder
	chromium := exec.CommandContext(ctx, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--user-data-dir="+t.TempDir(), "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--enable-logging=stderr", "--virtual-time-budget=5000", "--dump-dom", server.URL)
	chromium.Stderr = &console
	dom, err := chromium.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &console)
	}
	for _, complaint := range regexp.MustCompile(`CONSOLE.*`).FindAllString(console.String(), -1) {
		t.Error(complaint)
	}
	return string(dom)
}

func wantText(t *testing.T, dom string, wants ...string) {
	t.Helper()
	text := regexp.MustCompile(`(<[^>]*>|\s)+`).ReplaceAllString(dom, " ")
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in: %s", want, text)
		}
	}
}

func TestPageShowsTheMinerOnceItIsBack(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>bold</b>`
	snapshot := statustest.Rig()
	outside := []*string{
		&snapshot.Events[0].Text, &snapshot.RecentShares[0].Reason, &snapshot.Pools[0].URL, &snapshot.Pools[0].User,
		&snapshot.Devices[1].Model, &snapshot.Devices[1].Fault, &snapshot.Coins.Vault,
		&snapshot.Health.Problems[1].Text, &snapshot.Health.Problems[1].Cure, &snapshot.Health.Problems[1].Subject.Name,
	}
	for _, text := range outside {
		*text = markup
	}

	dom := browse(t, snapshot, true, false, true)
	wantText(t, dom, "923 MH/s · lode", "Accepted 240 94.9%", "Epoch 433", "Efficiency 3.65 MH/J",
		"cuda1 building DAG", "Core 61 °C", "b.example:3333 active", "Last job 12 s ago", "Found 13")
	wantText(t, dom, "The rig is earning less than it could. The pool refuses connections. Check its address and the network. "+
		"stratum+ssl://a.example:443 · pool_down · began 1 min ago")
	if !strings.Contains(dom, `<polyline class="hashed"`) || strings.Contains(dom, "NaN") {
		t.Errorf("the chart is not drawn:\n%s", dom)
	}
	if !strings.Contains(dom, `role="alert" hidden`) {
		t.Error("the page still says that it has lost the miner")
	}
	if shown := strings.Count(dom, html.EscapeString(markup)); shown != len(outside) || strings.Contains(dom, "<b>") {
		t.Errorf("markup stays text in %d of %d places:\n%s", shown, len(outside), dom)
	}
}

func TestPageHasAVerdictForEveryState(t *testing.T) {
	script := get(status.Snapshot{}, "/page/view.js").Body.String()
	for _, state := range status.HealthStates {
		if !strings.Contains(script, " "+string(state)+`: "The rig is `) {
			t.Errorf("none for %s", state)
		}
	}
}

func TestPageSaysWhenItLosesTheMiner(t *testing.T) {
	snapshot := status.Snapshot{Devices: []status.Device{{ID: "cpu", State: status.Starting}}}
	snapshot.Assess()
	dom := browse(t, snapshot, true, false)
	wantText(t, dom, "offline · lode", "The rig is starting.", "cpu starting")
	if !strings.Contains(dom, `role="alert">Lost contact with the miner.`) || strings.Contains(dom, "NaN") {
		t.Errorf("got\n%s", dom)
	}
}
