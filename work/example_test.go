package work_test

import (
	"fmt"
	"math/big"

	"github.com/lodeminer/lode/work"
)

// Two devices take batches of one job. When the pool sends the same job again,
// the search goes on where it stopped.
func Example() {
	rules := work.Rules{Family: work.Blocks, Factor: 1, CoinbaseHash: work.DoubleSHA256}
	job, err := rules.SampleJob(0)
	if err != nil {
		panic(err)
	}
	job.Target = rules.Target(big.NewRat(1, 256))
	fmt.Printf("a share takes %.3g hashes\n", job.Target.Hashes())

	manager := work.NewManager()
	manager.Set(job)
	for _, size := range []uint64{1000, 50} {
		batch, _ := manager.Take(job, size)
		fmt.Printf("%d-byte header, nonces %+v\n", len(batch.Template.Message), batch.Nonces)
	}

	resent := *job
	manager.Set(&resent)
	batch, _ := manager.Take(&resent, 1000)
	fmt.Printf("sent again, nonces %+v\n", batch.Nonces)
	// Output:
	// a share takes 1.68e+07 hashes
	// 80-byte header, nonces {Start:0 Count:1000}
	// 80-byte header, nonces {Start:1000 Count:50}
	// sent again, nonces {Start:1050 Count:1000}
}
