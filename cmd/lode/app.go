package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/logs"
)

// An app is what every command is given.
type app struct {
	*config.Invocation
	bare bool // there were no arguments
	// problems are those of the process and of the devices that it could not
	// find. The miner adds them to the rig's health.
	problems *status.Problems
}

// A commandLog is a log, and the file that it may be copied to.
type commandLog struct {
	*logs.Log
	dump *slog.Logger // for the protocol; nil unless it is wanted
	file *os.File
}

// openLog starts a log on out, which takes over the warnings about settings.
func (a *app) openLog(out io.Writer, flags config.Logging) (*commandLog, error) {
	var log commandLog
	if flags.LogFile != "" {
		file, err := os.OpenFile(flags.LogFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640)
		if err != nil {
			return nil, fmt.Errorf("--log-file: %w", err)
		}
		log.file, out = file, io.MultiWriter(out, file)
	}
	log.Log = logs.New(out, logs.Options{
		JSON:    flags.LogFormat == "json",
		NoColor: flags.NoColor,
		Quiet:   flags.Quiet,
		Terse:   flags.Terse,
		Debug:   flags.Debug,
	})
	if flags.ProtocolDump {
		log.dump = log.Verbose()
	}
	for _, warning := range a.Warnings {
		log.Warn(warning)
	}
	a.Warnings = nil
	return &log, nil
}

func (l *commandLog) Close() {
	l.Log.Close()
	if l.file != nil {
		l.file.Close()
	}
}

// untilSignal returns a context that Ctrl-C and SIGTERM end.
func untilSignal() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}

// withTimeLimit returns a context that also ends at a limit, unless that is 0.
func withTimeLimit(ctx context.Context, limit config.Seconds) (context.Context, context.CancelFunc) {
	if limit.Duration == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit.Duration)
}
