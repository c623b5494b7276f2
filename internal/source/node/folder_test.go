package node

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/statustest"
)

func TestOnlyBlocksCountAsSaved(t *testing.T) {
	f := folder{path: t.TempDir()}
	for _, name := range []string{"7-on-ab.hex", "12-on-cd.hex", "99-on-ef.hex.bak", "notes.hex"} {
		if err := os.WriteFile(filepath.Join(f.path, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := f.highest(); got != 12 {
		t.Errorf("the highest is %d", got)
	}
}

func TestAFolderThatFailsHoldsUpNoBlock(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		obstruct(t, r.settings.Folder)
		r.start()
		r.wantProblem(status.NodeFolderFailed, r.settings.Folder) // before any find
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 1, accepted: 1})

		_ = os.Remove(r.settings.Folder)
		wait(folderRetry)
		if r.wantHealthy(); len(r.saved()) != 1 {
			r.t.Error("the block was not saved once it could be")
		}
	})
}

// obstruct puts a file where a folder should be.
func obstruct(t *testing.T, folders ...string) {
	for _, path := range folders {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// inLog returns the block that the log has in parts.
func (r *rig) inLog() string { return strings.Join(statustest.Values[string](&r.log, "block_hex"), "") }

// wantValid fails unless the node accepts a block.
func (r *rig) wantValid(text string) {
	r.t.Helper()
	r.node.change(func() {
		if before := len(r.node.chain); text == "" || r.node.submit(text) != nil || len(r.node.chain) == before {
			r.t.Errorf("the node does not take %.100q", text)
		}
	})
}

func TestABlockThatReachesNoNodeAndNotItsFolderFailsTheRun(t *testing.T) {
	for name, spareWorks := range map[string]bool{"in the spare folder": true, "in the log": false} {
		t.Run(name, func(t *testing.T) {
			withRig(t, knots, func(r *rig, n *standIn) {
				if obstruct(t, r.settings.Folder); !spareWorks {
					obstruct(t, r.spare)
				}
				r.start()
				findWhileDown(r, n)
				err := r.stop()
				r.wantValid(r.inLog())
				if spareWorks && !slices.Equal(savedIn(r.spare), []string{r.inLog()}) {
					t.Errorf("the spare folder has %q", savedIn(r.spare))
				}
				if place := map[bool]string{true: r.spare, false: "the log"}[spareWorks]; err == nil || !strings.Contains(err.Error(), "is in "+place) {
					t.Errorf("the run ends with %v", err)
				}
				for _, named := range statustest.Values[string](&r.log, "file") {
					if _, err := os.Stat(named); err != nil {
						t.Errorf("the log names a file that is not there: %v", err)
					}
				}
			})
		})
	}
}

func TestALargeBlockWithNoOtherPlaceIsInTheLogAtOnce(t *testing.T) {
	usual := pending
	pending = append(slices.Clone(pending), bytes.Repeat([]byte("large"), 10_000))
	defer func() { pending = usual }()
	withRig(t, knots, func(r *rig, n *standIn) {
		obstruct(t, r.settings.Folder, r.spare)
		r.start()
		findWhileDown(r, n)
		r.wantValid(r.inLog())
	})
}

func TestABlockInTheSpareFolderIsSentAtTheNextStart(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		obstruct(t, r.settings.Folder)
		r.start()
		restore := findWhileDown(r, n)
		_ = r.stop()
		_ = os.Remove(r.settings.Folder)
		r.start()
		if restore(); len(r.saved()) != 1 || len(savedIn(r.spare)) != 0 {
			t.Error("the block has not moved to its own folder")
		}
	})
}

func TestAWaitingBlockFollowsAReloadToANewFolder(t *testing.T) {
	for name, c := range map[string]struct{ broken, nodeStays bool }{
		"from a folder that fails": {true, true}, "from one that works": {false, true}, "though its node has gone": {true, false},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, knots, func(r *rig, n *standIn) {
				if c.broken {
					obstruct(t, r.settings.Folder, r.spare)
				}
				r.start()
				findWhileDown(r, n)
				if r.settings.Folder = t.TempDir(); c.nodeStays {
					r.relist(r.settings)
				} else {
					r.relist(&fakePool{name: "pool"})
				}
				wait(time.Second)
				if len(r.saved()) != 1 || slices.ContainsFunc(r.snapshot().Health.Problems, func(p status.Problem) bool { return p.Code == status.NodeFolderFailed }) {
					t.Errorf("the folder has %q, and the problems are %+v", r.saved(), r.snapshot().Health.Problems)
				}
				if err := r.stop(); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestAnotherPathToTheSpareFolderKeepsTheBlock(t *testing.T) {
	withRig(t, knots, func(r *rig, n *standIn) {
		obstruct(t, r.settings.Folder)
		r.start()
		findWhileDown(r, n)
		r.settings.Folder = filepath.Join(t.TempDir(), "link")
		if err := os.Symlink(r.spare, r.settings.Folder); err != nil {
			t.Fatal(err)
		}
		r.relist(r.settings)
		if err := r.stop(); err != nil || len(r.saved()) != 1 {
			t.Errorf("the run ends with %v, and the folder has %q", err, r.saved())
		}
	})
}

func TestADiskThatHangsHoldsUpNeitherABlockNorTheEnd(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		r.start()
		release := make(chan struct{})
		defer close(release)
		_, _ = onDisk(r.keeper.foldersOf(&rpc{node: r.settings})[0], func() (any, error) { return <-release, nil })
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 1, accepted: 1})
		r.wantProblem(status.NodeFolderFailed, "does not answer")
		began := time.Now()
		if err := r.stop(); err != nil || time.Since(began) > settleTime || len(savedIn(r.spare)) != 1 {
			r.t.Errorf("it took %v to stop with %v, and the spare folder has %q", time.Since(began), err, savedIn(r.spare))
		}
	})
}
