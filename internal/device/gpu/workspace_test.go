package gpu

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

const workspaceWords, prepareBlocks = 1000, 7

// A preparingDriver is a fake card whose "prepare" fills a workspace with a message's
// first byte. It notes each message that it prepares, and what each search finds there.
type preparingDriver struct {
	*fakeDriver
	failure error // of the next "prepare"
	notes   []string
}

type preparingProgram struct {
	Program
	driver *preparingDriver
}

func (d *preparingDriver) Load(kernel kernels.GPUKernel) (Program, error) {
	program, err := d.fakeDriver.Load(kernel)
	return preparingProgram{program, d}, err
}

func (p preparingProgram) Run(stream int, launch Launch) (err error) {
	d := p.driver
	workspace := d.buffers[launch.Output][resultWords:]
	if launch.Entry != "prepare" {
		d.notes = append(d.notes, fmt.Sprintf("search %c", workspace[workspaceWords-1]))
		return p.Program.Run(stream, launch)
	}
	if err, d.failure = d.failure, nil; err != nil {
		return err
	}
	if launch.Blocks != prepareBlocks {
		return fmt.Errorf("prepare has %d blocks", launch.Blocks)
	}
	letter := launch.Job[len(launch.Job)-1]
	copy(workspace, slices.Repeat([]uint32{letter}, workspaceWords))
	d.notes = append(d.notes, fmt.Sprintf("prepare %c", letter))
	return nil
}

// openPreparing returns a function that searches a message on one of an engine's lanes.
func openPreparing(t *testing.T) (*preparingDriver, func(lane int, message string) error) {
	kernel := madeUpKernel("prepared")
	constants := kernel.Constants
	kernel.Constants = func(puzzle kernels.Puzzle) []uint32 { return append(constants(puzzle), uint32(puzzle.Message[0])) }
	kernel.Workspace, kernel.PrepareBlocks = workspaceWords, prepareBlocks

	d := &preparingDriver{fakeDriver: &fakeDriver{total: roomy}}
	card := d.card(t)
	connect := card.Connect
	card.Connect = func() (Driver, error) {
		_, err := connect()
		return d, err
	}
	e, err := card.Open(&kernels.Spec{GPU: []kernels.GPUKernel{kernel}}, backends.Options{})
	closeAtEnd(t, e, err)
	return d, func(lane int, message string) error {
		_, _, err := e.Lanes()[lane].Search(t.Context(), kernels.Puzzle{Message: []byte(message)}, work.Range{Count: 10}, nil)
		return err
	}
}

func TestEachLanePreparesItsOwnWorkspaceOnceForAMessage(t *testing.T) {
	d, search := openPreparing(t)
	if err := errors.Join(search(0, "a"), search(1, "b"), search(0, "a"), search(0, "c"), search(1, "b")); err != nil {
		t.Fatal(err)
	}
	want := []string{"prepare a", "search a", "prepare b", "search b", "search a", "prepare c", "search c", "search b"}
	if !slices.Equal(d.notes, want) {
		t.Errorf("the launches were %q, want %q", d.notes, want)
	}
}

func TestNoSearchFollowsAFailedPreparation(t *testing.T) {
	d, search := openPreparing(t)
	d.failure = backends.ErrSticky
	if err := search(0, "a"); !errors.Is(err, backends.ErrSticky) || d.notes != nil {
		t.Errorf("the search gave %v, after the launches %q", err, d.notes)
	}
}
