package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"math"
	"time"

	"github.com/lodeminer/lode/internal/source"
	"github.com/lodeminer/lode/internal/status"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/work"
)

// The size of a typical pool's job, which sets the cost of each new header.
const (
	coinbasePart   = 100
	merkleBranches = 12
)

// jobs is the source of a benchmark. It accepts every share of its one made-up piece of ground.
type jobs struct {
	ground work.Ground
	seed   work.Seed
	sink   source.Sink // set before the miner runs
}

func newJobs(spec *kernels.Spec, epoch int) (*jobs, error) {
	var random [32]byte
	rand.Read(random[:])
	s := new(jobs)
	var err error
	switch rules := spec.Rules; rules.Family {
	case work.Blocks:
		s.ground = &work.Block{
			Previous:        random,
			Time:            uint32(time.Now().Unix()),
			Coinbase1:       make([]byte, coinbasePart),
			Extranonce2Size: 8,
			Coinbase2:       make([]byte, coinbasePart),
			CoinbaseHash:    rules.CoinbaseHash,
			Branches:        make([][32]byte, merkleBranches),
		}
	case work.Seals:
		s.ground = &work.Seal{Header: random}
		s.seed, err = rules.Seed(epoch)
	case work.Coins:
		s.ground, err = work.NewCoin("benchmark", rand.Text()[:work.MaxCoinPrefix])
	}
	return s, err
}

// post sets a job whose shares take about so many hashes, up to 2^32, and
// returns the exact number.
func (s *jobs) post(shareHashes float64) float64 {
	target := work.Target(bytes.Repeat([]byte{0xff}, len(work.Target{})))
	binary.BigEndian.PutUint32(target[:], uint32(math.MaxUint32/max(shareHashes, 1)))
	s.sink.SetJob(&work.Job{ID: "bench", Ground: s.ground, Seed: s.seed, Target: target, Received: time.Now()})
	return target.Hashes()
}

func (*jobs) Run(ctx context.Context, _ source.Sink) error {
	<-ctx.Done()
	return nil
}

func (s *jobs) Submit(_ context.Context, share work.Share) {
	s.sink.Judge(source.Verdict{Share: share, Result: status.Accepted})
}

func (*jobs) Switched(*work.Job, time.Duration) {}

func (*jobs) Describe(*status.Snapshot) {}
