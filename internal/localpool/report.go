package localpool

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/lodeminer/lode/internal/status/logs"
)

// report logs, at intervals, the workers that are online and the total, each
// with its rate over that interval.
func (p *Pool) report(ctx context.Context) {
	var last Stats
	every(ctx, p.config.ReportInterval, func() {
		p.pollers.expire(time.Now())
		now := p.Stats()
		rate := func(now, last Tally) float64 { return (now.Hashes - last.Hashes) / p.config.ReportInterval.Seconds() }
		for _, name := range slices.Sorted(maps.Keys(now.Workers)) {
			if worker := now.Workers[name]; worker.Online > 0 {
				p.logTally(logs.LevelRoutine, "pool worker", worker, rate(worker, last.Workers[name]), "worker", name)
			}
		}
		p.logTally(logs.LevelRoutine, "pool total", now.Total, rate(now.Total, last.Total), "online", now.Total.Online)
		last = now
	})
}

// summarize logs every worker and the total, each with its rate over the run.
func (p *Pool) summarize() {
	stats := p.Stats()
	for _, name := range slices.Sorted(maps.Keys(stats.Workers)) {
		p.logTally(slog.LevelInfo, "pool worker", stats.Workers[name], stats.Workers[name].Hashrate(), "worker", name)
	}
	p.logTally(logs.LevelSummary, "pool summary", stats.Total, stats.Total.Hashrate(), "workers", len(stats.Workers))
}

func (p *Pool) logTally(level slog.Level, message string, t Tally, hashrate float64, attrs ...any) {
	attrs = append(attrs, "hashrate", logs.Rate(hashrate), "accepted", t.Accepted, "stale", t.Stale,
		"duplicate", t.Duplicate, "low_difficulty", t.LowDifficulty, "invalid", t.Invalid)
	if p.config.minted() {
		attrs = append(attrs, "coins", t.Coins)
	}
	p.config.Log.Log(logs.WithoutFolding(context.Background()), level, message, attrs...)
}
