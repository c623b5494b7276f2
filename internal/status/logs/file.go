package logs

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"
)

// A File is a log file that is opened again after an error. Deleting a full one
// therefore frees its space, and the log goes on in a new one. It has one
// writer, the log, which closes it.
type File struct {
	path string
	open atomic.Pointer[os.File] // Close may come while a write is blocked
}

// OpenFile opens or creates a file to append to. A full disk is no error here,
// nor a named pipe that has no reader yet: those can pass.
func OpenFile(path string) (*File, error) {
	f := &File{path: path}
	if info, err := os.Stat(path); err == nil && info.Mode().Type() == fs.ModeNamedPipe {
		return f, nil // opening it would wait for the reader
	}
	if _, err := f.file(); err != nil && !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
		return nil, err
	}
	return f, nil
}

func (f *File) file() (*os.File, error) {
	if file := f.open.Load(); file != nil {
		return file, nil
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640)
	f.open.Store(file)
	return file, err
}

func (f *File) Write(data []byte) (int, error) {
	file, err := f.file()
	if err != nil {
		return 0, err
	}
	n, err := file.Write(data)
	if err != nil {
		f.Close()
	}
	return n, err
}

// Close closes the file, if it is open.
func (f *File) Close() {
	if file := f.open.Swap(nil); file != nil {
		file.Close()
	}
}
