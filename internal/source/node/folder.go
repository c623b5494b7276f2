package node

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const (
	maxTasks = 2 * maxBlocks
	// maxUnsaved is how many blocks wait in memory for a folder that has failed.
	maxUnsaved  = 8
	folderRetry = 5 * time.Second
)

// A folder keeps found blocks, one for each parent, in the form that submitblock
// takes. One goroutine loads and saves them, so that a slow disk holds up nothing else.
type folder struct {
	path     string
	log      *slog.Logger
	problems *status.Problems
	tasks    chan func()

	running sync.Mutex   // held by run, which owns the rest
	unsaved []savedBlock // oldest first
	failed  bool
}

type savedBlock struct{ file, text string }

func newFolder(path string, log *slog.Logger, problems *status.Problems) (*folder, error) {
	path, err := filepath.Abs(path)
	return &folder{path: path, log: log, problems: problems, tasks: make(chan func(), maxTasks)}, err
}

func (f *folder) file(height int64, parent hash) string {
	return filepath.Join(f.path, fmt.Sprintf("%d-on-%s.hex", height, parent))
}

// highest returns the greatest height of a saved block, or 0 if there is none. It
// reads the folder on the caller's goroutine.
func (f *folder) highest() (highest int64) {
	files, _ := os.ReadDir(f.path) // flush reports a folder that fails
	for _, file := range files {
		var height int64
		if _, err := fmt.Sscanf(file.Name(), "%d-on-", &height); err == nil && filepath.Ext(file.Name()) == ".hex" {
			highest = max(highest, height)
		}
	}
	return highest
}

// run does the tasks until ctx ends. While the folder fails, it keeps trying.
func (f *folder) run(ctx context.Context) {
	f.running.Lock()
	defer f.running.Unlock()
	for {
		var retry <-chan time.Time
		if f.failed {
			retry = time.After(folderRetry)
		}
		select {
		case task := <-f.tasks:
			task()
		case <-retry:
			f.flush()
		case <-ctx.Done():
			return
		}
	}
}

func (f *folder) enqueue(task func()) bool {
	select {
	case f.tasks <- task:
		return true
	default:
		f.report(errors.New("its disk does not answer"))
		return false
	}
}

// save returns a channel that is closed after the first attempt.
func (f *folder) save(height int64, parent hash, text string) <-chan struct{} {
	tried := make(chan struct{})
	if !f.enqueue(func() {
		defer close(tried)
		f.unsaved = append(f.unsaved[max(len(f.unsaved)+1-maxUnsaved, 0):], savedBlock{f.file(height, parent), text + "\n"})
		f.flush()
	}) {
		close(tried)
	}
	return tried
}

// load calls found with any block that is saved for a parent. It tries a write
// too, so that a fault shows before there is a block to save.
func (f *folder) load(height int64, parent hash, found func(data []byte)) {
	f.enqueue(func() {
		text, err := os.ReadFile(f.file(height, parent))
		if data, damaged := hex.AppendDecode(nil, bytes.TrimSpace(text)); err == nil && damaged == nil {
			found(data)
		}
		f.flush()
	})
}

// flush writes the blocks that wait, or else a trial file.
func (f *folder) flush() {
	var err error
	if len(f.unsaved) == 0 {
		err = f.write(savedBlock{text: "trial\n"})
	}
	for len(f.unsaved) > 0 && err == nil {
		if err = f.write(f.unsaved[0]); err == nil {
			f.unsaved = f.unsaved[1:]
		}
	}
	if f.failed = err != nil; f.failed {
		f.report(err)
	} else {
		f.unsaved = nil
		f.problems.Clear(status.NodeFolderFailed, status.Subject{})
	}
}

// write replaces a block's file whole or not at all. One with no name is dropped.
func (f *folder) write(b savedBlock) error {
	if err := os.MkdirAll(f.path, 0o750); err != nil {
		return err
	}
	draft, err := os.CreateTemp(f.path, ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(b.text)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil || b.file == "" {
		return err
	}
	return os.Rename(draft.Name(), b.file)
}

func (f *folder) report(err error) {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err // without the draft's name
	}
	f.problems.Raise(status.Problem{
		Code: status.NodeFolderFailed, Cure: cures[status.NodeFolderFailed],
		Text: fmt.Sprintf("Found blocks are submitted, but cannot be saved in %s: %v.", f.path, err),
	})
}
