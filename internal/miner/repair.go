package miner

import (
	"context"
	"time"

	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
)

// A repair takes as long as a build, so there is at most one in these times:
// after one that mended something, and after one that found nothing wrong.
const (
	repairEvery     = time.Minute
	idleRepairEvery = 10 * time.Minute
)

// A Repairer is an engine whose dataset is in memory that may corrupt it.
type Repairer interface {
	// Repair checks every item of the loaded dataset, computes again those that
	// are wrong, and returns how many were. No lane may be searching. It calls
	// progress as Load does.
	Repair(ctx context.Context, progress func(done float64)) (wrong uint64, err error)
}

// suspectDataset is called by a lane that got a false result, which a corrupt
// dataset would explain. If a repair is due, it stops the lanes for it and
// reports true.
func (w *worker) suspectDataset() bool {
	_, canRepair := w.engine.(Repairer)
	if !canRepair || w.loaded == nil || time.Now().Before(w.nextRepair) {
		return false
	}
	w.repairWanted.Store(true)
	w.stopLanes()
	return true
}

// repair has the engine check the whole of its dataset, and mend it.
func (w *worker) repair(ctx context.Context) error {
	w.enter(status.BuildingDAG)
	var wrong uint64
	took, err := w.build(ctx, build{
		progress: func(done float64) logs.Event { return event.RepairProgress{Device: w.info.ID, Done: done} },
		name:     "repairing the dataset", epoch: w.loaded.epoch.Number,
		run: func(ctx context.Context, progress func(float64)) (err error) {
			wrong, err = w.engine.(Repairer).Repair(ctx, progress)
			return err
		},
	})
	if err != nil {
		return err
	}
	w.repairWanted.Store(false)
	w.nextRepair = time.Now().Add(idleRepairEvery)
	if wrong > 0 {
		w.nextRepair = time.Now().Add(repairEvery)
	}
	logs.Send(w.log, event.DatasetRepaired{Device: w.info.ID, Wrong: wrong, Took: took})
	return nil
}
