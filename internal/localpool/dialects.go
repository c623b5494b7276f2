package localpool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lodeminer/lode/work"
)

// services lists the dialects that the pool can serve. Its algorithm's rules
// say which of them a pool does serve.
var services = map[work.Dialect]service{
	work.StratumV1:      {start: newBlockStratum},
	work.DETIStratum:    {start: newCoinStratum},
	work.NiceHash:       {start: newEthStratum1, opens: func(r request) bool { return r.Params.at(1) == string(work.NiceHash) }},
	work.EIP1571:        {start: newEthStratum2, opens: func(r request) bool { return r.Method == "mining.hello" }},
	work.EthProxy:       {start: newEthProxy, opens: isEthCall},
	work.EthashStratum:  {start: newEthPlain},
	work.Getwork:        {start: newGetwork, polled: true},
	work.KawPowStratum:  {start: newKawPowStratum},
	work.ProgPoWProxy:   {start: newEthProxy, opens: isEthCall},
	work.ErgoStratum:    {start: newErgoStratum},
	work.ConfluxStratum: {start: newConfluxStratum},
	work.QuantusStratum: {start: newQuantusStratum},
}

// A service says when the pool speaks a dialect.
type service struct {
	start func(*session) dialect
	// opens recognises the first request of the dialect. If it is nil, the dialect
	// takes any connection that no other recognises.
	opens func(first request) bool
	// polled marks a dialect that is served over HTTP. Its reply must not use the session.
	polled bool
}

func isEthCall(r request) bool { return strings.HasPrefix(r.Method, "eth_") }

// checkDialects refuses an algorithm that has a dialect which the pool lacks.
func (c Config) checkDialects() error {
	unknown := func(name work.Dialect) bool { return services[name].start == nil }
	if rules := c.Spec.Rules; len(rules.Dialects) == 0 || slices.ContainsFunc(rules.AllDialects(), unknown) {
		return fmt.Errorf("the local pool has no dialect for the jobs of %s", c.Spec.Name)
	}
	return nil
}

// findService returns the first of the algorithm's services that matches.
func (c Config) findService(matches func(service) bool) (service, bool) {
	for _, name := range c.Spec.Rules.AllDialects() {
		if matches(services[name]) {
			return services[name], true
		}
	}
	return service{}, false
}

// serviceFor picks a connection's dialect from its first request.
func (c Config) serviceFor(first request) service {
	if s, ok := c.findService(func(s service) bool { return s.opens != nil && s.opens(first) }); ok {
		return s
	}
	if s, ok := c.findService(func(s service) bool { return s.opens == nil && !s.polled }); ok {
		return s
	}
	return services[c.Spec.Rules.Dialects[0]] // which will refuse the request
}

// polledService returns the dialect of miners that poll over HTTP, if the algorithm has one.
func (c Config) polledService() (service, bool) {
	return c.findService(func(s service) bool { return s.polled })
}
