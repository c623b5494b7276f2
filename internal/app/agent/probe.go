package agent

import (
	"context"
	"fmt"
	"slices"

	"github.com/lodeminer/lode/internal/host/await"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
)

// probe fails if new settings would take the rig from work that pays to pools
// that give no job, as a slip in a URL or a wallet does. The rig mines on meanwhile.
func (a *Agent) probe(ctx context.Context, next plan) error {
	snapshot := a.Snapshot()
	if len(next.miner().Pools) == 0 || knownNotToPay(snapshot) || a.keepsPoolInUse(snapshot, next) {
		return nil
	}
	a.config.Log.Info("trying the new pools")
	ctx, stop := await.Either(ctx, a.rig.Working()) // A process that is about to end must not wait.
	defer stop()
	// A second look at the old pools allows for a reconnection during the first.
	if err := failover.Probe(ctx, a.sources.poolConfig(next)); err != nil && (ctx.Err() != nil || hasWork(snapshot) || hasWork(a.Snapshot())) {
		return fmt.Errorf("the new settings give no job, so the old ones stay (%w); lode reload --force takes them all the same", err)
	}
	return nil
}

func knownNotToPay(snapshot status.Snapshot) bool {
	return slices.ContainsFunc(snapshot.Health.Problems, func(p status.Problem) bool {
		return p.Impact == status.Stops && p.Subject.Kind == status.OfPool
	})
}

// hasWork reports whether the rig has a job, even if it is paused, or the job is of
// a pool that has left the list.
func hasWork(snapshot status.Snapshot) bool {
	return len(snapshot.Pools) == 0 ||
		slices.ContainsFunc(snapshot.Pools, func(p status.Pool) bool { return p.Active }) ||
		slices.ContainsFunc(snapshot.Devices, status.Device.AtWork)
}

// keepsPoolInUse reports whether the pool that is being mined is in the next list
// too, or the list is the same.
func (a *Agent) keepsPoolInUse(snapshot status.Snapshot, next plan) bool {
	now, later := a.current.miner().Upstreams(), next.miner().Upstreams()
	active := slices.IndexFunc(snapshot.Pools, func(p status.Pool) bool { return p.Active })
	return next.miner().Algorithm == a.current.miner().Algorithm &&
		(slices.EqualFunc(now, later, failover.Upstream.Equal) || active >= 0 && slices.ContainsFunc(later, now[active].Equal))
}
