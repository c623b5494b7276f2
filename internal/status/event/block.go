package event

import (
	"log/slog"

	"github.com/lodeminer/lode/internal/status/logs"
)

// A Block is the subject of the events that follow a found block.
type Block struct {
	Node   string // the URL of the node whose template it was built on
	Height int64
	Hash   string
}

// Args returns the keys and values that name the block in a line.
func (b Block) Args() []any {
	return []any{"pool", logs.NodeURL(b.Node), "height", b.Height, "hash", b.Hash}
}

func (b Block) line(level slog.Level, message string, more ...any) logs.Line {
	return line(level, message, append(b.Args(), more...)...)
}

// BlockFound is sent before a block is offered to any node.
type BlockFound struct{ Block }

// Line implements [logs.Event].
func (e BlockFound) Line() logs.Line {
	return painted(logs.Green, e.line(slog.LevelInfo, "block found"))
}

// BlockAccepted is sent when a node has a block on its main chain.
type BlockAccepted struct {
	Block
	By string // that node's URL
}

// Line implements [logs.Event].
func (e BlockAccepted) Line() logs.Line {
	return painted(logs.Green, e.line(slog.LevelInfo, "block accepted", "by", e.By))
}

// BlockOrphaned is sent when another block has taken a block's height.
type BlockOrphaned struct {
	Block
	Reason string
}

// Line implements [logs.Event].
func (e BlockOrphaned) Line() logs.Line {
	return e.line(slog.LevelWarn, "block orphaned", "reason", e.Reason)
}

// BlockRefused is sent when a node calls a block invalid.
type BlockRefused struct {
	Block
	Reason string
}

// Line implements [logs.Event].
func (e BlockRefused) Line() logs.Line {
	return e.line(slog.LevelError, "block refused", "reason", e.Reason)
}

// BlockSaved is sent when a block has been written to a file.
type BlockSaved struct {
	Block
	File string
}

// Line implements [logs.Event].
func (e BlockSaved) Line() logs.Line {
	return e.line(slog.LevelInfo, "block saved", "file", e.File)
}

// BlockNotDelivered is sent when lode stops offering a block that no node has judged.
type BlockNotDelivered struct {
	Block
	File   string // empty if the block was not saved
	Reason string
}

// Line implements [logs.Event].
func (e BlockNotDelivered) Line() logs.Line {
	var args []any
	if e.File != "" {
		args = []any{"file", e.File}
	}
	return e.line(slog.LevelError, "block not delivered: start lode again, or submit it by hand", append(args, "reason", e.Reason)...)
}
