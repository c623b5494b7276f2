package status

// The problems of the process.
const (
	// LogFailed is raised while an output of the log gives errors or is blocked.
	LogFailed Code = "log_failed"
	// ReloadFailed is raised from a reload that failed until one that succeeds.
	ReloadFailed Code = "reload_failed"
)

var processCodes = []Code{LogFailed, ReloadFailed}
