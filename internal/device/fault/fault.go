// Package fault classes the errors of devices and drivers by what can cure
// them, so that the miner knows whether to wait, to restart or to give up.
//
// An error of no class here, and not a backends.ErrUnfit, may go away when the
// device is opened again.
package fault

import "errors"

// The classes. Test for them with [errors.Is].
var (
	// ErrBusy means that another program holds the card or its memory. The
	// device is tried again for as long as that lasts.
	ErrBusy = errors.New("the device is in use")
	// ErrSticky means that the driver will not work again in this process.
	ErrSticky = errors.New("the driver needs a new process")
	// ErrDriver means that a driver is installed but does not start, or that it
	// lists a card which does not answer. The settings are not to blame.
	ErrDriver = errors.New("the driver does not work")
)

// New returns err with its own words, in a class and with a cure: a plain
// sentence that tells the operator what to do. The class may be nil.
func New(class, err error, cure string) error { return &classedError{class, err, cure} }

// Cure returns the cure that an error was given, or "".
func Cure(err error) string {
	if c, ok := errors.AsType[*classedError](err); ok {
		return c.cure
	}
	return ""
}

type classedError struct {
	class, cause error
	cure         string
}

func (c *classedError) Error() string        { return c.cause.Error() }
func (c *classedError) Unwrap() error        { return c.cause }
func (c *classedError) Is(target error) bool { return target == c.class }
