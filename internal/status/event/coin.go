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

// VaultLocked is sent when lode starts to wait for another process's lock on a vault.
type VaultLocked struct{ Vault string }

// Line implements [logs.Event].
func (e VaultLocked) Line() logs.Line {
	return line(slog.LevelWarn, "waiting for the vault's lock, which another process holds", "vault", e.Vault)
}

// VaultDamaged is sent when records of a vault turn out not to be coins.
type VaultDamaged struct {
	Vault   string
	Records int
}

// Line implements [logs.Event].
func (e VaultDamaged) Line() logs.Line {
	return line(slog.LevelWarn, "the vault has damaged records, which stay as they are; `lode vault verify` names them",
		"vault", e.Vault, "records", e.Records)
}
