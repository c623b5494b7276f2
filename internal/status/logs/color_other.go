//go:build !windows

package logs

import "os"

func enableColor(*os.File) bool { return os.Getenv("TERM") != "dumb" }
