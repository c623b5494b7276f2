package main

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/lodeminer/lode/internal/app/config"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A commandLog is a log, and the file that it may be copied to.
type commandLog struct {
	*logs.Log
	dump *slog.Logger // for the protocol; nil unless it is wanted
	file *logs.File   // nil without --log-file
}

// openLog starts a log on a standard stream, and moves the warnings about the
// settings to it.
func (a *app) openLog(stream io.Writer, flags config.Logging) (*commandLog, error) {
	options := logs.Options{
		JSON:     flags.LogFormat == "json",
		NoColor:  flags.NoColor,
		Quiet:    flags.Quiet,
		Terse:    flags.Terse,
		Debug:    flags.Debug,
		Problems: a.problems,
	}
	outputs := []logs.Output{{
		Writer: stream,
		Name:   "standard error",
		Cure:   "Check the terminal, pipe or file that it goes to, or send it to /dev/null and use --log-file.",
	}}
	if stream == a.Stdout {
		outputs[0].Name, options.Fallback = "standard output", a.Stderr
	}

	var log commandLog
	if flags.LogFile != "" {
		var err error
		if log.file, err = logs.OpenFile(flags.LogFile); err != nil {
			return nil, fmt.Errorf("--log-file: %w", err)
		}
		outputs = append(outputs, logs.Output{
			Writer: log.file,
			Name:   flags.LogFile,
			Cure:   "Make room on its disk, or empty or delete the file.",
		})
	}
	log.Log = logs.New(options, outputs...)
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
