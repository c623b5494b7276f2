package node

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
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
		if err := os.WriteFile(r.settings.Folder, nil, 0o600); err != nil {
			r.t.Fatal(err)
		}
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

// A spy is a node that shows its client.
type spy struct {
	Node
	client *client
}

func (s *spy) NewClient(config failover.Config, handler failover.Handler) (_ failover.Client, err error) {
	s.client, err = newClient(s.Node, config, handler)
	return s.client, err
}

func TestADiskThatHangsHoldsUpNeitherABlockNorTheEnd(t *testing.T) {
	withRig(t, knots, func(r *rig, _ *standIn) {
		node, release := &spy{Node: r.settings}, make(chan struct{})
		defer close(release)
		r.start(node)
		node.client.folder.enqueue(func() { <-release })
		r.find(r.currentJob())
		r.wantBlocks(counts{found: 1, accepted: 1})
		began := time.Now()
		if _ = r.stop(); time.Since(began) > settleTime {
			r.t.Errorf("it took %v to stop", time.Since(began))
		}
	})
}
