package failover

import (
	"context"
	"errors"
	"reflect"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/stratum"
)

// Stratum returns the upstreams of pools that package stratum speaks to.
func Stratum(pools ...stratum.Pool) (upstreams []Upstream) {
	for _, pool := range pools {
		upstreams = append(upstreams, stratumPool{pool})
	}
	return upstreams
}

type stratumPool struct{ stratum.Pool }

func (p stratumPool) Info() Info { return Info{URL: p.String(), User: p.Login()} }

func (p stratumPool) Equal(other Upstream) bool { return reflect.DeepEqual(p, other) }

func (p stratumPool) NewClient(c Config, handler Handler) (Client, error) {
	client, err := stratum.NewClient(p.Pool, stratum.Options{
		Rules: c.Rules, Agent: c.Agent, Log: c.Log, Dump: c.Dump, Dial: c.Dial,
		ResponseTimeout: c.ResponseTimeout, FirstJobTimeout: c.FirstJobTimeout, JobTimeout: c.JobTimeout,
	}, stratumHandler{handler})
	if err != nil {
		return nil, err
	}
	return stratumClient{client}, nil
}

// A stratumClient translates the errors of package stratum.
type stratumClient struct{ *stratum.Client }

func (c stratumClient) Run(ctx context.Context, connection uint64) error {
	err := c.Client.Run(ctx, connection)
	if redirect, ok := errors.AsType[*stratum.RedirectError](err); ok {
		return &RedirectError{Address: redirect.Address, Wait: redirect.Wait}
	}
	if errors.Is(err, stratum.ErrLogin) {
		return &ConnectionError{Err: err, Code: status.PoolLoginRefused}
	}
	return err
}

// A stratumHandler translates the verdicts of package stratum.
type stratumHandler struct{ Handler }

var stratumResults = map[stratum.Outcome]status.Result{
	stratum.Accepted: status.Accepted,
	stratum.Rejected: status.Rejected,
	stratum.Stale:    status.Stale,
	stratum.Lost:     status.Lost,
}

func (h stratumHandler) Judge(v stratum.Verdict) {
	h.Handler.Judge(source.Verdict{
		Share: v.Share, Result: stratumResults[v.Outcome], Reason: v.Reason, Latency: v.Latency, Corrected: v.Corrected,
	})
}
