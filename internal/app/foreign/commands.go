package foreign

// commandFlags are the flags that other miners have in place of commands.
var commandFlags = map[string][]string{
	"-V":             {"version"},
	"--version":      {"version"},
	"-n":             {"devices"},
	"--ndevs":        {"devices"},
	"--list-devices": {"devices"},
	"--devices-info": {"devices"},
	"--device-info":  {"devices"},
	"--benchmark":    {"bench"},
	"--dry-run":      {"config", "check"},
}

// Command returns the words of the command that an argument stands for, or nil.
// The -n of "-n 4444" stands for none, since that is GMiner's port.
func Command(arg Arg) []string {
	if findBorrowed(arg) != nil {
		return nil
	}
	return commandFlags[arg.Flag]
}
