package main

import "os"

// checkFolder fails unless a folder exists. Only a write would show whether
// Windows allows one.
func checkFolder(path string) error {
	_, err := os.Stat(path)
	return err
}
