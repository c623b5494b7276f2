//go:build !linux

package logs

import "os"

func isJournal(*os.File) bool { return false }
