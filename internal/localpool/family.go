package localpool

import "github.com/lodeminer/lode/work"

// families lists the kinds of job that the pool serves. Each has a file of its own.
var families = map[work.Family]family{
	work.Blocks: blockFamily,
	work.Seals:  sealFamily,
	work.Coins:  coinFamily,

	work.ProgramSeals: programFamily,
}

// A family is how the pool serves one [work.Family], beyond what the family's
// [work.Traits] say.
type family struct {
	// dialect picks a connection's dialect from its first request.
	dialect func(s *session, first request) dialect
	// polled returns the dialect of a miner that polls over HTTP. It is nil if
	// the family has none. The dialect's reply must not use the session.
	polled func(s *session) dialect
	// check, if set, refuses a config from which the family could make no job.
	check func(Config) error
}

func (c Config) family() family { return families[c.Spec.Rules.Family] }

// minted reports whether some shares are coins in themselves. Those belong to
// no block, and go in the vault.
func (c Config) minted() bool { return c.Spec.Rules.Family.Traits().Minted }
