package event

import (
	"encoding/hex"
	"log/slog"
	"strings"

	"github.com/lodeminer/lode/internal/status/logs"
)

// CoinStored is sent when a coin has been added to the vault.
type CoinStored struct {
	Value int
	Coin  string
}

// Line implements [logs.Event].
func (e CoinStored) Line() logs.Line {
	return painted(logs.Green, line(slog.LevelInfo, "coin stored", "value", e.Value, "coin", e.Coin))
}

// CoinKnown is sent when the vault turns out to have a coin already.
type CoinKnown struct {
	Value int
	Coin  string
}

// Line implements [logs.Event].
func (e CoinKnown) Line() logs.Line {
	return line(slog.LevelInfo, "coin already in the vault", "value", e.Value, "coin", e.Coin)
}

// CoinNotStored is sent when the log may hold the only copy of a coin.
type CoinNotStored struct {
	Record []byte // as the vault would hold it, with the newline
	Err    error
}

// Line implements [logs.Event].
func (e CoinNotStored) Line() logs.Line {
	// The record is in the message, where no quoting changes it, and in hex to be sure.
	message := "coin not stored, so copy it from here: " + strings.TrimSuffix(string(e.Record), "\n")
	return line(slog.LevelError, message, "error", e.Err, "record_hex", hex.EncodeToString(e.Record))
}
