package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"

	"github.com/lodeminer/lode/metrics"
)

// A miner of your own can export lode's metrics, and so use its alerts and dashboards.
func ExampleHandler() {
	handler := metrics.Handler(func() metrics.Snapshot {
		snapshot := metrics.Snapshot{
			Algorithm: "keccak",
			Devices: []metrics.Device{{
				ID:      "card0",
				State:   "mining",
				Shares:  metrics.Shares{"accepted": 12},
				Sensors: metrics.Sensors{Celsius: new(61.0)},
			}},
			Pools: []metrics.Pool{{URL: "stratum+tcp://pool.example:3333", Up: true, Active: true}},
		}
		snapshot.Assess()
		return snapshot
	})

	// A program would call http.Handle("/metrics", handler) and serve that.
	scrape := httptest.NewRecorder()
	handler.ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	someSeries := regexp.MustCompile(`(?m)^lode_(device_temperature|health_state.*"earning"|shares_total.*"accepted").*`)
	for _, series := range someSeries.FindAllString(scrape.Body.String(), -1) {
		fmt.Println(series)
	}
	// Output:
	// lode_device_temperature_celsius{algorithm="keccak",device="card0"} 61
	// lode_health_state{algorithm="keccak",state="earning"} 1
	// lode_shares_total{algorithm="keccak",device="card0",result="accepted"} 12
}
