package config

import (
	"errors"
	"fmt"
	"strings"
)

// A flagError is a fault in one flag's value, found after the parsing.
type flagError struct {
	error
	flag string
}

func (e flagError) Unwrap() error { return e.error }

// Wrong blames an error, if there is one, on a flag such as "threads", so that
// [Invocation.Locate] can say where that was written.
func Wrong(flag string, err error) error {
	if err == nil {
		return nil
	}
	return flagError{err, flag}
}

// Locate puts the config file's name and line before an error, if it is blamed
// on a flag that the file set.
func (inv *Invocation) Locate(err error) error {
	wrong, ok := errors.AsType[flagError](err)
	if origin := inv.origins[wrong.flag]; ok && inv.file != "" && strings.HasPrefix(origin, inv.file+":") {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return err
}

// File returns the path of the config file, or "" if there is none.
func (inv *Invocation) File() string { return inv.file }
