package localpool

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/source/vault"
	"github.com/lodeminer/lode/work"
)

const coinSize = 55

// coinStratum is lode's own dialect for DETI coins.
type coinStratum struct {
	stratumV1
	prefix string
}

func newCoinStratum(s *session) dialect {
	return &coinStratum{stratumV1: stratumV1{session: s}, prefix: s.pool.prefixes.next()}
}

func (*coinStratum) name() string { return "DETI Stratum" }

func (c *coinStratum) call(ctx context.Context, r request) (value, *refusal) {
	switch r.Method {
	case "mining.subscribe":
		return list{c.subscribe(), c.prefix}, nil
	case "mining.submit":
		return c.submit(ctx, r.Params, c.decode)
	}
	return c.common(r)
}

func (c *coinStratum) announce(j *job) []message {
	return c.notify(j, j.id, c.pool.config.Tag, j.clean)
}

// decode reads [user, job, coin]. A true coin is kept here, whatever becomes
// of the share.
func (c *coinStratum) decode(p params) (share, *refusal) {
	coin, ok := fromHex(p.at(2), "", coinSize)
	stem := fmt.Appendf(nil, "DETI coin 2 %-*s%s", work.MaxCoinTag, c.pool.config.Tag, c.prefix)
	switch {
	case workerName(p.at(0)) != c.worker:
		return share{}, errUnauthorized
	case !ok || bytes.IndexByte(coin, '\n') != coinSize-1:
		return share{}, otherError("Malformed share: a coin is 55 bytes in hex, and only the last is a newline")
	case !bytes.HasPrefix(coin, stem):
		return share{}, otherError("Invalid share: the coin lacks this connection's tag and prefix")
	}

	found, err := vault.ParseCoin(coin)
	isCoin := err == nil
	if isCoin && c.pool.vault.Keep(found) != nil {
		return share{}, otherError("The pool could not store the coin")
	}
	return share{job: c.job(p.at(1)), message: coin, isCoin: isCoin}, nil
}

// A prefixClock gives each connection a different millisecond, written as a
// coin's prefix. So prefixes do not repeat even when the pool is restarted,
// until the digits wrap after 21 years.
type prefixClock struct {
	mu   sync.Mutex
	last int64
}

func (c *prefixClock) next() string {
	const first, digits = '!', '~' - '!' + 1
	c.mu.Lock()
	defer c.mu.Unlock()
	time.Sleep(time.Millisecond) // keeps a burst of connections from running ahead of the clock
	c.last = max(c.last+1, time.Now().UnixMilli())

	prefix := make([]byte, work.MaxCoinPrefix)
	for i, n := len(prefix)-1, c.last; i >= 0; i, n = i-1, n/digits {
		prefix[i] = first + byte(n%digits)
	}
	return string(prefix)
}
