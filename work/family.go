package work

// A Family is a kind of job.
type Family int

// The families, each with the type of [Space] that its jobs have.
const (
	Blocks     Family = iota // a coinbase with merkle branches, as in Bitcoin: [Block]
	Headers                  // a fixed header and a nonce prefix, as in Ethash: [Header]
	Coins                    // DETI coins: [Coin]
	LongNonces               // a fixed header and a nonce of more than 64 bits, as in Quantus: [LongNonce]
)

// SampleJob makes up a job such as a pool would give at a height, with no target.
func (r Rules) SampleJob(height uint64) (*Job, error) {
	epoch, err := r.EpochAt(height)
	if err != nil {
		return nil, err
	}
	job := &Job{Height: height, Epoch: epoch}
	switch r.Family {
	case Headers:
		job.Space = sampleHeader(r, height)
	case LongNonces:
		job.Space = &LongNonce{Header: sampleHeader(r, height).Message, Layout: r.Nonce}
	case Coins:
		job.Space = sampleCoin()
	default:
		job.Space = sampleBlock(r)
	}
	return job, nil
}
