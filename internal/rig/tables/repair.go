package tables

import (
	"context"
	"fmt"
	"time"

	"github.com/lodeminer/lode/internal/device/watchdog"
	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/internal/status/event"
	"github.com/lodeminer/lode/internal/status/logs"
	"github.com/lodeminer/lode/kernels"
)

// A repair takes as long as a build, so there is at most one in these times: after
// a repair that mended something, and after one that found nothing wrong.
const (
	repairEvery     = time.Minute
	idleRepairEvery = 10 * time.Minute
)

// Suspect is called by a lane that got a false result, which a corrupt table would
// explain. If a repair is due, it stops the lanes for the next Load to make the
// repair, and reports true.
func (s *Store) Suspect() bool {
	if s.info.Light || time.Now().Before(s.nextRepair) {
		return false
	}
	s.repairWanted.Store(true)
	s.stopLanes()
	return true
}

// repair has the device check the whole of the current table, and mend it.
func (s *Store) repair(ctx context.Context, dataset *kernels.Dataset, heart *watchdog.Heartbeat) error {
	ctx, cancel := await.Either(s.stay, ctx)
	defer cancel()
	s.show(Activity{Loading: true})
	describe := func(done float64) logs.Event { return event.RepairProgress{Device: s.info.ID, Done: done} }
	var wrong uint64
	took, err := s.announced(ctx, dataset, false, heart, func() (err error) {
		wrong, err = s.current.table.Repair(ctx, dataset, s.followProgress(heart, describe))
		return err
	})
	if err != nil {
		return fmt.Errorf("repairing the table: %w", err)
	}
	s.repairWanted.Store(false)
	s.nextRepair = time.Now().Add(idleRepairEvery)
	if wrong > 0 {
		s.nextRepair = time.Now().Add(repairEvery)
	}
	logs.Send(s.Log, event.DatasetRepaired{Device: s.info.ID, Wrong: wrong, Took: took})
	return nil
}
