package backends

import "errors"

// The classes of a device's errors, by what can cure them. Test for them with
// [errors.Is]. An error of no class may go away when the device is opened again.
var (
	// ErrUnfit means that restarting the device cannot help, as with too little
	// memory or a kernel that does not build.
	ErrUnfit = errors.New("device is unfit")
	// ErrBusy means that another program holds the card or its memory. The
	// device is tried again for as long as that lasts.
	ErrBusy = errors.New("the device is in use")
	// ErrNoRoom is the kind of [ErrBusy] that a lack of free memory is.
	ErrNoRoom = Fault(ErrBusy, errors.New("out of memory"), "")
	// ErrSticky means that the driver will not work again in this process.
	ErrSticky = errors.New("the driver needs a new process")
	// ErrDriver means that a driver is installed but does not start, or that it
	// lists a card which does not answer. The settings are not to blame.
	ErrDriver = errors.New("the driver does not work")
)

// Fault gives err a class, which may be nil, and a cure: a plain sentence that
// tells the operator what to do. The result has the same text as err.
func Fault(class, err error, cure string) error { return &faultError{class, err, cure} }

// Cure returns the cure that an error was given, or "".
func Cure(err error) string {
	if fault, ok := errors.AsType[*faultError](err); ok {
		return fault.cure
	}
	return ""
}

type faultError struct {
	class, cause error
	cure         string
}

func (f *faultError) Error() string        { return f.cause.Error() }
func (f *faultError) Unwrap() error        { return f.cause }
func (f *faultError) Is(target error) bool { return errors.Is(f.class, target) }
