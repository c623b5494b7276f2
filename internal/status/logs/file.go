package logs

import (
	"cmp"
	"os"
	"path/filepath"
	"sync/atomic"
)

// A File is a log file that is opened by the first write, and again after an
// error. Deleting a full one therefore frees its space, and the log goes on in a
// new one. It has one writer, the log, which closes it.
type File struct {
	path string
	open atomic.Pointer[os.File] // Close may come while a write is blocked
}

// NewFile names a file to append to. The file and its folder are created when
// the file is opened, so an open that fails or blocks is like a write that does.
func NewFile(path string) *File { return &File{path: path} }

func (f *File) file() (*os.File, error) {
	if file := f.open.Load(); file != nil {
		return file, nil
	}
	noFolder := os.MkdirAll(filepath.Dir(f.path), 0o750)
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640)
	if err != nil {
		return nil, cmp.Or(noFolder, err)
	}
	f.open.Store(file)
	return file, nil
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
