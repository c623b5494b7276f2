// Package dynlib calls into a vendor's driver library without cgo, so that one
// binary starts on machines with and without the driver.
package dynlib

import (
	"errors"
	"fmt"

	"github.com/ebitengine/purego"
)

// A Library is a shared library. It stays loaded until the process ends.
type Library struct {
	name   string
	handle uintptr
}

// Open loads the first of names that the system can find.
func Open(names ...string) (*Library, error) {
	var first error
	for _, name := range names {
		handle, err := open(name)
		if err == nil {
			return &Library{name, handle}, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// Symbols maps the name of each C function to a pointer to a Go func variable, or
// to a [Direct] binding of such a variable.
type Symbols map[string]any

// Bind points each variable at its C function. It binds all that it can, so a
// caller may ignore the error for functions that older drivers lack.
func (l *Library) Bind(symbols Symbols) error {
	var missing []error
	for name, variable := range symbols {
		address, err := lookup(l.handle, name)
		if err != nil {
			missing = append(missing, fmt.Errorf("%s has no %s", l.name, name))
			continue
		}
		if bind, ok := variable.(Direct); ok {
			bind(function(address))
		} else {
			purego.RegisterFunc(variable, address)
		}
	}
	return errors.Join(missing...)
}
