// Package localpool is a mining pool with made-up jobs and real checks, for trying
// a rig and for tests. It pays nothing.
//
// A chain makes up block templates. Each miner has a session, which turns the
// latest template into a job at that miner's difficulty, and a dialect, which puts
// the job on the wire and rebuilds what was hashed from a submitted share. The
// session checks the share, and counts it in its worker's tally.
//
// It shares no wire code with the Stratum client, so that each checks the other.
package localpool

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"

	"golang.org/x/net/netutil"

	"github.com/lodeminer/lode/internal/source/vault"
	"github.com/lodeminer/lode/kernels"
)

// A Pool serves one algorithm on one port.
type Pool struct {
	config      Config
	listener    net.Listener
	certificate tls.Certificate

	chain   *chain
	seen    *seenShares
	tallies *tallies
	pollers pollers
	vault   *vault.Vault // nil unless it mines coins

	extranonces atomic.Uint32 // the last extranonce that was given out
	prefixes    prefixClock
}

// New checks the config and starts to listen. Miners are answered once
// [Pool.Run] is called, which also frees the port.
func New(config Config) (*Pool, error) {
	config = config.withDefaults()
	if err := config.check(); err != nil {
		return nil, err
	}
	certificate, err := loadCertificate(config.CertFile, config.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("the pool's TLS certificate: %w", err)
	}
	var coins *vault.Vault
	if config.minted() {
		if coins, err = vault.Open(config.Vault, config.Log); err != nil {
			return nil, err
		}
	}
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("the pool needs a free HOST:PORT: %w", err)
	}

	p := &Pool{
		config:      config,
		listener:    netutil.LimitListener(listener, maxConnections),
		certificate: certificate,
		chain:       newChain(config),
		seen:        newSeenShares(),
		tallies:     newTallies(),
		vault:       coins,
		pollers:     pollers{byWorker: make(map[string]poller)},
	}
	p.extranonces.Store(rand.Uint32())
	return p, nil
}

// Addr returns the host and port that the pool listens on.
func (p *Pool) Addr() string { return p.listener.Addr().String() }

// Fingerprint returns the SHA-256 of the pool's TLS certificate, in hex.
func (p *Pool) Fingerprint() string { return fingerprint(p.certificate) }

// Spec returns the algorithm that the pool mines.
func (p *Pool) Spec() *kernels.Spec { return p.config.Spec }

// Stats returns the pool's counts so far.
func (p *Pool) Stats() Stats { return p.tallies.stats() }

// Run serves miners until ctx ends. It then hangs up on them all and logs a
// summary. It may be called once.
func (p *Pool) Run(ctx context.Context) error {
	p.config.Log.Info("pool is listening", "algorithm", p.config.Spec.Name,
		"url", "stratum+tcp://"+p.Addr(), "tls_fingerprint", p.Fingerprint())

	ctx, cancel := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	tasks.Go(func() { p.accept(ctx) })
	tasks.Go(func() { p.report(ctx) })
	if p.vault != nil {
		tasks.Go(func() { p.vault.Retry(ctx) })
	}
	err := p.chain.run(ctx)
	cancel()
	tasks.Wait()

	if p.vault != nil {
		err = errors.Join(err, p.vault.Finish())
	}
	p.summarize()
	return err
}
