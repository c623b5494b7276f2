package main

import (
	"io"

	"github.com/lodeminer/lode/internal/app/settings"
	"github.com/lodeminer/lode/internal/status/logs"
)

// openLog starts a log on a standard stream, and moves the warnings about the
// settings to it.
func (a *app) openLog(stream io.Writer, flags settings.Logging) *logs.Log {
	options, outputs := a.logSettings(stream, flags)
	log := logs.New(options, outputs...)
	for _, warning := range a.Warnings {
		log.Warn(warning)
	}
	a.Warnings = nil
	return log
}

// logSettings returns a log's options and its outputs, which open any log file afresh.
func (a *app) logSettings(stream io.Writer, flags settings.Logging) (logs.Options, []logs.Output) {
	options := logs.Options{
		JSON:        flags.LogFormat == "json",
		NoColor:     flags.NoColor,
		Quiet:       flags.Quiet,
		Terse:       flags.Terse,
		Debug:       flags.Debug,
		Dump:        flags.ProtocolDump,
		ReportEvery: flags.LogInterval,
		Problems:    a.problems,
	}
	outputs := []logs.Output{{
		Writer: stream,
		Name:   "standard error",
		Cure:   "Check the terminal, pipe or file that it goes to, or send it to /dev/null and use --log-file.",
	}}
	if stream == a.Stdout {
		outputs[0].Name, options.Fallback = "standard output", a.Stderr
	}
	if flags.LogFile != "" {
		outputs = append(outputs, logs.Output{
			Writer: logs.NewFile(flags.LogFile),
			Name:   flags.LogFile,
			Cure:   "Check that lode may write there, and make room on the disk if it is full.",
		})
	}
	return options, outputs
}
