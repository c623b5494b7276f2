package event

import (
	"fmt"
	"log/slog"

	"github.com/lodeminer/lode/internal/status/logs"
)

// PoolIgnored is sent when a message from a pool cannot be used.
type PoolIgnored struct {
	Pool string
	What string // as in "a line"
	Err  error
}

// Line implements [logs.Event].
func (e PoolIgnored) Line() logs.Line {
	return line(slog.LevelWarn, "ignored "+e.What+" from the pool: "+e.Err.Error(), "pool", e.Pool)
}

// FactorChanged is sent when a pool proves to have the larger difficulty factor, or the usual factor again.
type FactorChanged struct {
	Pool          string
	Factor, Usual float64
}

// Line implements [logs.Event].
func (e FactorChanged) Line() logs.Line {
	message := fmt.Sprintf("the pool no longer accepts weaker shares: back to a difficulty factor of %v", e.Usual)
	if e.Factor != e.Usual {
		message = fmt.Sprintf("the pool accepts weaker shares: using a difficulty factor of %v, not %v, as --diff-factor %v would",
			e.Factor, e.Usual, e.Factor/e.Usual)
	}
	return line(slog.LevelInfo, message, "pool", e.Pool)
}

// FactorAdvised is sent when a pool seems to have NOMP's difficulty factor, but the user has chosen the usual factor.
type FactorAdvised struct {
	Pool          string
	Factor, Usual float64
}

// Line implements [logs.Event].
func (e FactorAdvised) Line() logs.Line {
	message := fmt.Sprintf("this looks like a NOMP pool, whose difficulty factor is %v, not %v: "+
		"without --diff-factor %v, half the work may go unpaid", e.Factor, e.Usual, e.Factor/e.Usual)
	return line(slog.LevelWarn, message, "pool", e.Pool)
}

// NewHeight is sent when a node gives its first job on a new parent.
type NewHeight struct {
	Node         string
	Height       int64
	Difficulty   float64
	Transactions int
	Reward       int64
}

// Line implements [logs.Event].
func (e NewHeight) Line() logs.Line {
	return line(logs.LevelRoutine, "new height", "pool", logs.NodeURL(e.Node), "height", e.Height,
		"difficulty", logs.Difficulty{Value: e.Difficulty}, "transactions", e.Transactions, "reward", e.Reward)
}
