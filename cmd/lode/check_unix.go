//go:build unix

package main

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// checkFolder fails unless a file could be created in a folder.
func checkFolder(path string) error {
	if err := unix.Access(path, unix.W_OK); err != nil {
		return fmt.Errorf("the folder %s: %w", path, err)
	}
	return nil
}
