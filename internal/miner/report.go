package miner

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

// firstReport is how soon the first rates are logged, however long the interval.
const firstReport = 5 * time.Second

// report logs the bursts of shares and the table of rates, until ctx ends.
func (m *Miner) report(ctx context.Context) {
	bursts := time.NewTicker(burstPeriod)
	defer bursts.Stop()
	lastTable, longest := time.Now(), firstReport
	for {
		lineup := m.lineup.Load()
		var table <-chan time.Time
		if lineup.ReportEvery > 0 {
			table = time.After(min(longest, lineup.ReportEvery) - time.Since(lastTable))
		}
		select {
		case <-lineup.replaced:
		case <-bursts.C:
			m.shares.logBursts()
		case <-table:
			m.logRates(ctx)
			lastTable, longest = time.Now(), math.MaxInt64
		case <-ctx.Done():
			return
		}
	}
}

// logRates logs a row for each device, and their total if there are several.
func (m *Miner) logRates(ctx context.Context) {
	snapshot := m.Snapshot()
	rows := snapshot.Devices
	if len(rows) > 1 {
		rows = append(rows, status.Device{ID: "total"})
	}
	for _, row := range rows {
		work := snapshot.WorkOf(row.ID)
		if row.State == "" {
			work = snapshot.Total()
		}
		attrs := []slog.Attr{slog.String("device", row.ID), slog.Any("hashrate", logs.Rate(work.Hashrate))}
		attrs = append(attrs, shareAttrs(work.Shares)...)
		if row.State != "" {
			attrs = append(attrs, slog.String("state", string(row.State)))
		}
		if celsius := row.Sensors.Celsius; celsius != nil {
			attrs = append(attrs, slog.Float64("celsius", math.Round(*celsius)))
		}
		if watts := row.Sensors.Watts; watts != nil {
			attrs = append(attrs, slog.Float64("watts", math.Round(*watts)))
		}
		m.log.LogAttrs(ctx, logs.LevelRoutine, "rate", attrs...)
	}
	m.logNodes(ctx, logs.LevelRoutine, snapshot.Pools)
	if coins := snapshot.Coins; coins != nil {
		m.log.LogAttrs(ctx, logs.LevelRoutine, "coins", coinAttrs(coins)...)
	}
}

// summarize logs the run as a whole, once Run has returned. Its hashes are of the
// last algorithm alone. Its rate is the mean from this miner's first search to the
// end, so it leaves out the start-up but no later trouble.
func (m *Miner) summarize() {
	snapshot := m.Snapshot()
	all := snapshot.Total()
	rate := snapshot.Miner().MeanRate
	if snapshot.Coins != nil {
		snapshot.Coins.Expected = snapshot.Coins.ExpectedAt(rate)
		m.log.LogAttrs(context.Background(), slog.LevelInfo, "coins", coinAttrs(snapshot.Coins)...)
	}
	m.logNodes(context.Background(), slog.LevelInfo, snapshot.Pools)
	attrs := append(shareAttrs(all.Shares),
		slog.String("algorithm", snapshot.Algorithm),
		slog.Any("hashrate", logs.Rate(rate)),
		slog.Uint64("hashes", all.Hashes),
		slog.Duration("elapsed", snapshot.Ended.Sub(snapshot.Started)))
	m.log.LogAttrs(context.Background(), logs.LevelSummary, "summary", attrs...)
}

func shareAttrs(shares status.Shares) []slog.Attr {
	var attrs []slog.Attr
	for _, result := range status.Results {
		attrs = append(attrs, slog.Uint64(string(result), shares[result]))
	}
	return attrs
}

// coinAttrs gives the coins by value, as in "0:12,1:5,3:1".
func coinAttrs(coins *status.Coins) []slog.Attr {
	var found uint64
	var byValue []string
	for _, value := range slices.Sorted(maps.Keys(coins.ByValue)) {
		found += coins.ByValue[value]
		byValue = append(byValue, fmt.Sprintf("%d:%d", value, coins.ByValue[value]))
	}
	attrs := []slog.Attr{slog.Uint64("found", found)}
	if found > 0 {
		attrs = append(attrs, slog.String("by_value", strings.Join(byValue, ",")))
	}
	if coins.Expected > 0 {
		attrs = append(attrs, slog.Duration("next_expected_in", coins.Expected))
	}
	return append(attrs, slog.String("vault", coins.Vault))
}
