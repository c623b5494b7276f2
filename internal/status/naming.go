package status

import (
	"math/big"
	"os"
	"strings"

	"github.com/lodeminer/lode/work"
)

// Name is what its operator calls the rig: the worker in a pool's login, as in
// WALLET.rig1, or else the host.
func (s Snapshot) Name() string {
	for _, pool := range s.Pools {
		login, _, _ := strings.Cut(pool.User, "/") // an e-mail address may follow
		dot := strings.LastIndexByte(login, '.')
		// The last dot of an account that is an e-mail address marks no worker.
		if dot > 0 && dot < len(login)-1 && !strings.Contains(login, "@") {
			return login[dot+1:]
		}
	}
	host, _ := os.Hostname()
	return host
}

// DifficultyHashes returns the hashes that difficulty 1 stands for, if the
// algorithm's pools show difficulties in hashes, and otherwise 0.
func DifficultyHashes(rules work.Rules) float64 {
	if !rules.DifficultyInHashes {
		return 0
	}
	return rules.Target(big.NewRat(1, 1)).Hashes()
}
