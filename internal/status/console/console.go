// Package console adds a miner's view to the log of a terminal: a table now and
// then, and a bar while a dataset is built.
package console

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

const (
	tick = 500 * time.Millisecond
	// firstTable is how soon the first is shown, however long the interval.
	firstTable = 5 * time.Second
	barWidth   = 30
)

// A Log is the part of a [logs.Log] that is for terminals.
type Log interface {
	Terminal() (tableEvery time.Duration, ok bool)
	Print(lines func(logs.Palette) string)
	SetBar(bar string)
	Hide(messages ...string)
	SetNodes(urls ...string)
}

// Adapt fits the log's lines to what is being mined. [Run] keeps that up to date,
// but may start after the first lines.
func Adapt(log Log, s status.Snapshot) {
	var nodes []string
	for _, pool := range s.Pools {
		if pool.Node != nil {
			nodes = append(nodes, pool.URL)
		}
	}
	log.SetNodes(nodes...)
	log.Hide(replaced(s)...)
}

// Run draws until ctx ends. It takes no snapshot while there is no terminal.
func Run(ctx context.Context, log Log, snapshot func() status.Snapshot) {
	defer log.SetBar("")
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var past averages
	lastTable, shown := time.Now(), false
	for ; ctx.Err() == nil; await(ctx, ticker) {
		every, ok := log.Terminal()
		if !ok {
			log.SetBar("")
			continue
		}
		s := snapshot()
		past.add(s)
		Adapt(log, s)
		log.SetBar(bar(s.Devices))
		if !shown {
			every = min(every, firstTable)
		}
		if every > 0 && time.Since(lastTable) > every-tick/2 {
			log.Print(func(colors logs.Palette) string { return table(s, &past, colors) })
			lastTable, shown = time.Now(), true
		}
	}
}

func await(ctx context.Context, ticker *time.Ticker) {
	select {
	case <-ticker.C:
	case <-ctx.Done():
	}
}

// replaced lists the messages of the log that the table and the bar stand in for.
func replaced(s status.Snapshot) []string {
	messages := []string{"rate", "coins", "node", "building dataset"}
	if minesAlone(s) || s.CurrentPool().Node != nil { // each coin or block has a line of its own
		messages = append(messages, "share accepted", "shares accepted")
	}
	return messages
}

func minesAlone(s status.Snapshot) bool { return s.Coins != nil && len(s.Pools) == 0 }

// bar shows the mean progress of the datasets that are being built, or is empty.
func bar(devices []status.Device) string {
	var names []string
	var done float64
	for _, device := range devices {
		if device.Building() {
			names, done = append(names, device.ID), done+device.Progress
		}
	}
	if len(names) == 0 {
		return ""
	}
	done /= float64(len(names))
	filled := min(int(done*barWidth), barWidth)
	return fmt.Sprintf("building the DAG on %s [%s%s] %3d%%",
		nameAll(names, 1), strings.Repeat("#", filled), strings.Repeat("-", barWidth-filled), int(100*done))
}

// nameAll lists up to so many devices, and counts more.
func nameAll(devices []string, most int) string {
	if len(devices) > most {
		return fmt.Sprint(len(devices), " devices")
	}
	return strings.Join(devices, ", ")
}
