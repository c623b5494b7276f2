package miner

import (
	"context"
	"log/slog"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

// logNodes logs a row for each node that is being mined, or has had a block.
func (m *Miner) logNodes(ctx context.Context, level slog.Level, pools []status.Pool) {
	for _, pool := range pools {
		node := pool.Node
		if node == nil || !pool.Active && node.Found == 0 {
			continue
		}
		attrs := []slog.Attr{slog.String("pool", pool.URL), slog.Int64("height", node.Height), slog.Any("difficulty", logs.Difficulty{Value: pool.Difficulty})}
		if node.Expected > 0 {
			attrs = append(attrs, slog.Any("block_expected_in", logs.Seconds(node.Expected)))
		}
		m.log.LogAttrs(ctx, level, "node", append(attrs,
			slog.Uint64("found", node.Found), slog.Uint64("refused", node.Refused), slog.Uint64("orphaned", node.Orphaned))...)
	}
}
