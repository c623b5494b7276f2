package failover

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lodeminer/lode/stratum"
	"github.com/lodeminer/lode/work"
)

const (
	// probeAttempts forgives each pool one failure.
	probeAttempts = 2
	maxProbeTime  = time.Minute
)

// Probe fails unless one of a config's pools gives a job. It mines nothing, and
// logs nothing but a protocol dump.
func Probe(ctx context.Context, config Config) error {
	config.Log, config.Records, config.Holding, config.Attempts = nil, nil, nil, probeAttempts
	s, err := New(config)
	if err != nil {
		return err
	}
	limit := min(s.config.FirstJobTimeout+time.Duration(len(s.entries))*connectTime, maxProbeTime)
	probing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(limit, func() { stop(nil) }).Stop()

	_ = s.Run(probing, probeSink{stop}) // the first pool's error says more
	if errors.Is(context.Cause(probing), errGotJob) {
		return nil
	}
	first := s.entries[0]
	if first.lastError == nil {
		return fmt.Errorf("%s gave none in %v", first.status.URL, limit)
	}
	return fmt.Errorf("%s: %w", first.status.URL, first.lastError)
}

var errGotJob = errors.New("a pool has given a job")

// A probeSink ends a probe at the first job.
type probeSink struct{ stop context.CancelCauseFunc }

func (p probeSink) SetJob(job *work.Job) {
	if job != nil {
		p.stop(errGotJob)
	}
}

func (probeSink) Judge(stratum.Verdict) {}
func (probeSink) Hashrate() float64     { return 0 }
