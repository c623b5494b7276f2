package dial

import (
	"cmp"
	"context"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// An address has this long to connect before the next is tried beside it. The
	// time is longer if the picker has a reason for their order, so that a near
	// address which gives no work does not beat a far address which does.
	headStart     = 300 * time.Millisecond
	longHeadStart = time.Second

	maxRanks = 256 // bounds the record of a name whose addresses keep changing
)

// A Picker chooses among the addresses of a server's name. It stays with the address
// that last connected, until it is told to move on. The zero value is ready, and is
// safe for concurrent use.
type Picker struct {
	// Lookup and Dial are fields so that tests can replace the system's resolver and dialer.
	Lookup func(ctx context.Context, host string) ([]net.IPAddr, error)
	Dial   Func

	mu sync.Mutex
	// The lowest rank is tried first. An address gets -clock when it connects, and
	// +clock when it fails, so an address that has not been tried lies between those.
	ranks map[string]int
	clock int
	last  string // This is the address of the latest connection or attempt, or empty if the lookup failed.
}

// MoveOn puts the latest address behind all others.
func (p *Picker) MoveOn() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rank(p.last, +1)
}

func (p *Picker) rank(address string, sign int) {
	if p.ranks == nil || len(p.ranks) >= maxRanks {
		p.ranks = map[string]int{}
	}
	p.clock++
	p.ranks[address] = sign * p.clock
}

// DialContext resolves a name afresh, and connects to one of its addresses.
func (p *Picker) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	lookup := p.Lookup
	if lookup == nil {
		lookup = net.DefaultResolver.LookupIPAddr
	}
	found, err := lookup(ctx, host)
	candidates := p.order(found, port)
	if len(candidates) == 0 {
		return nil, cmp.Or(err, error(&net.DNSError{Err: "no such host", Name: host, IsNotFound: true}))
	}
	return p.race(ctx, network, candidates)
}

// A candidate is an address, and the result of dialing it.
type candidate struct {
	address string
	rank    int
	turn    int  // This counts the addresses of its family that the resolver put before it.
	primary bool // The resolver put it first.
	socket  net.Conn
	err     error
}

// order returns the addresses by rank. Among equals the two families take turns,
// so that a broken route for one family costs a single head start.
func (p *Picker) order(found []net.IPAddr, port string) (candidates []candidate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	ofFamily := map[bool]int{}
	for i, ip := range found {
		address, isV4 := net.JoinHostPort(ip.String(), port), ip.IP.To4() != nil
		candidates = append(candidates, candidate{address: address, rank: p.ranks[address], turn: ofFamily[isV4], primary: i == 0})
		ofFamily[isV4]++
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.turn, b.turn))
	})
	if p.last = ""; len(candidates) > 0 {
		p.last = candidates[0].address
	}
	return candidates
}

// race dials each candidate when an earlier one has failed or had its head start. It
// returns the first connection, or else the primary's error. That error does not change
// with the ranks, and the resolver puts last the addresses that have no route.
func (p *Picker) race(ctx context.Context, network string, waiting []candidate) (_ net.Conn, primaryError error) {
	ctx, cancel := context.WithCancel(ctx)
	results, running := make(chan candidate), 0
	defer func() {
		for cancel(); running > 0; running-- {
			if loser := <-results; loser.err == nil {
				loser.socket.Close()
			}
		}
	}()
	for running > 0 || len(waiting) > 0 {
		var next <-chan time.Time
		if len(waiting) > 0 {
			go p.try(ctx, network, waiting[0], results)
			next = time.After(headStartOf(waiting))
			running, waiting = running+1, waiting[1:]
		}
		select {
		case <-next:
		case result := <-results:
			if running--; ctx.Err() == nil {
				p.note(result)
			}
			if result.err == nil {
				return result.socket, nil
			}
			if result.primary {
				primaryError = result.err
			}
		}
	}
	return nil, primaryError
}

func headStartOf(waiting []candidate) time.Duration {
	if len(waiting) > 1 && waiting[0].rank != waiting[1].rank {
		return longHeadStart
	}
	return headStart
}

func (p *Picker) try(ctx context.Context, network string, c candidate, results chan<- candidate) {
	dial := p.Dial
	if dial == nil {
		dial = System.DialContext
	}
	c.socket, c.err = dial(ctx, network, c.address)
	results <- c
}

func (p *Picker) note(result candidate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if result.err != nil {
		p.rank(result.address, +1)
		return
	}
	p.last = result.address
	p.rank(result.address, -1)
}
