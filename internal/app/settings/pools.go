package settings

import (
	"cmp"
	"time"

	"github.com/lodeminer/lode/internal/app/catalog"
	"github.com/lodeminer/lode/internal/localpool"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/source/node"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
)

// A Pool is a place to get jobs from, with its login.
type Pool struct {
	stratum.Pool
	Node *Node // not nil if the URL is a node's, which is asked for block templates
}

// Node is the settings that only a node has.
type Node struct {
	Cookie     string // a file that holds the login
	Address    string // gets the reward
	Signature  string // text for the coinbase
	NoLongPoll bool
	BlockDir   string // empty for the default
}

// Failover says when to leave a pool, and when to try it again.
type Failover struct {
	Retries         int           `short:"r" default:"-1" placeholder:"N" help:"Exit when every pool has failed N retries in a row (default: never)."`
	RetryPause      time.Duration `short:"R" default:"${retryPause}" placeholder:"SECONDS" help:"The longest pause between attempts (default ${default})."`
	Timeout         time.Duration `short:"T" aliases:"job-timeout,work-timeout" default:"${jobTimeout}" placeholder:"SECONDS" help:"Leave a pool whose jobs stop for this long (default ${default})."`
	FirstJobTimeout time.Duration `default:"${firstJobTimeout}" placeholder:"SECONDS" help:"Leave one that gives no job after the login (default ${default})."`
	ResponseTimeout time.Duration `default:"${responseTimeout}" placeholder:"SECONDS" help:"Count a login or a share as unanswered after this long (default ${default})."`
	ReturnDelay     time.Duration `aliases:"back-to-main-pool-sec,failover-switch-delay" default:"${returnDelay}" placeholder:"SECONDS" help:"Go back to a better pool once it has been up this long, and later if it keeps failing (default ${default})."`
}

// RetryForEver is the value of Retries with which a miner never gives up.
const RetryForEver = -1

// Upstreams returns the miner's pools and nodes as package failover takes them.
func (m Miner) Upstreams() (list []failover.Upstream) {
	for _, pool := range m.Pools {
		if pool.Node == nil {
			list = append(list, failover.Stratum(pool.Pool)...)
			continue
		}
		list = append(list, node.Node{
			Spec: m.Algorithm, Catalog: catalog.Algorithms,
			URL: pool.String(), User: pool.User, Password: pool.Password, Cookie: pool.Node.Cookie,
			Fingerprint: pool.Fingerprint, Insecure: pool.Insecure, Proxy: pool.Proxy,
			Address: pool.Node.Address, Signature: pool.Node.Signature, NoLongPoll: pool.Node.NoLongPoll,
			Folder: cmp.Or(pool.Node.BlockDir, node.DefaultFolder),
		})
	}
	return list
}

// FailoverConfig returns the config of the miner's source of jobs, which names
// itself to pools as userAgent.
func (m Miner) FailoverConfig(userAgent string) failover.Config {
	config := failover.Config{Upstreams: m.Upstreams(), Rules: m.Algorithm.Rules, Agent: userAgent}
	if m.Demo != nil {
		config.JobTimeout = failover.DefaultJobTimeout + m.Demo.JobInterval
		return config
	}
	config.ResponseTimeout, config.FirstJobTimeout, config.JobTimeout = m.ResponseTimeout, m.FirstJobTimeout, m.Timeout
	config.RetryPause, config.ReturnDelay, config.Attempts = m.RetryPause, m.ReturnDelay, max(m.Retries+1, 0)
	return config
}

// Jobs says what a local pool hands out.
type Jobs struct {
	Difficulty    float64       `aliases:"diff" placeholder:"N" help:"Fix the difficulty (default: it varies, unless a password says d=N)."`
	ShareInterval time.Duration `default:"${shareInterval}" placeholder:"SECONDS" help:"Vary it to give each miner a share this often (default ${default})."`
	JobInterval   time.Duration `default:"${jobInterval}" placeholder:"SECONDS" help:"The time between jobs (default ${default})."`
	Epoch         int           `placeholder:"N" help:"The epoch, for an algorithm with a dataset (default 0)."`
	EpochInterval time.Duration `placeholder:"SECONDS" help:"Move to the next epoch this often (default: never, or when the height does)."`
	Height        uint64        `placeholder:"N" help:"The height to start at, in place of --epoch, for an algorithm whose jobs have one. It rises with every fourth job."`
}

// PoolConfig returns the config of a local pool that hands out such jobs, less
// its address and its log.
func (j Jobs) PoolConfig(spec *kernels.Spec, coins Coins, logging Logging) localpool.Config {
	return localpool.Config{
		Spec:           spec,
		Difficulty:     j.Difficulty,
		ShareInterval:  j.ShareInterval,
		JobInterval:    j.JobInterval,
		Epoch:          j.Epoch,
		EpochInterval:  j.EpochInterval,
		Height:         j.Height,
		Vault:          coins.Vault,
		Tag:            coins.Tag,
		ReportInterval: logging.LogInterval,
	}
}
