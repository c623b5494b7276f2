package harness

import (
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Miner is a lode process with an HTTP server.
type Miner struct {
	*Process
	Addr string // that of --listen
}

// Mine runs lode with args and a free --listen address, and waits until that answers.
func Mine(t testing.TB, args ...string) *Miner {
	t.Helper()
	return MineWith(t, func(*exec.Cmd) {}, args...)
}

// MineWith is [Mine], but lets prepare change the command before it starts.
func MineWith(t testing.TB, prepare func(*exec.Cmd), args ...string) *Miner {
	t.Helper()
	addr := FreeAddr(t)
	m := &Miner{LodeWith(t, prepare, append(slices.Clone(args), "--listen", addr)...), addr}
	m.Until("the HTTP server", func() bool {
		_, err := get("http://" + addr + "/healthz")
		return err == nil
	})
	return m
}

// Metrics scrapes the miner.
func (m *Miner) Metrics() Metrics {
	m.t.Helper()
	text, err := get("http://" + m.Addr + "/metrics")
	if err != nil {
		m.t.Fatal(err)
	}
	return Metrics(text)
}

// AwaitAccepted waits until the miner has counted some accepted shares.
func (m *Miner) AwaitAccepted(count int) {
	m.t.Helper()
	m.Until("accepted shares", func() bool { return m.Metrics().Shares("accepted") >= count })
}

// Metrics are one scrape, in Prometheus's text format.
type Metrics string

// Sum adds up the series of a metric that have some labels, such as `device="cpu"`.
func (m Metrics) Sum(name string, labels ...string) (sum float64) {
	for line := range strings.Lines(string(m)) {
		isMetric := strings.HasPrefix(line, name+"{") || strings.HasPrefix(line, name+" ")
		if isMetric && !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			sum += value
		}
	}
	return sum
}

// Shares returns how many shares had a result.
func (m Metrics) Shares(result string) int {
	return int(m.Sum("lode_shares_total", `result="`+result+`"`))
}

// get returns the body of a page, whatever its status.
func get(url string) ([]byte, error) {
	client := http.Client{Timeout: waitLimit}
	response, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
