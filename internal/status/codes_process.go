package status

// The problems of the process.
const (
	LogFailed Code = "log_failed"
)

var processCodes = []Code{LogFailed}
