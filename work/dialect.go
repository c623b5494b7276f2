package work

import "slices"

// A Dialect names a wire format for jobs and shares. Package stratum speaks each one.
type Dialect string

// The dialects, by the names that lode shows.
const (
	StratumV1      Dialect = "Stratum v1"
	DETIStratum    Dialect = "DETI Stratum"
	NiceHash       Dialect = "EthereumStratum/1.0.0"
	EIP1571        Dialect = "EthereumStratum/2.0.0"
	EthProxy       Dialect = "eth-proxy"
	EthashStratum  Dialect = "Ethash Stratum"
	Getwork        Dialect = "getwork"
	KawPowStratum  Dialect = "KawPow Stratum"
	ProgPoWProxy   Dialect = "ProgPoW eth-proxy"
	ErgoStratum    Dialect = "Ergo Stratum"
	ConfluxStratum Dialect = "Conflux Stratum"
	QuantusStratum Dialect = "Quantus Stratum"
)

// AllDialects returns the algorithm's Dialects, and then its ExplicitDialects.
func (r Rules) AllDialects() []Dialect { return slices.Concat(r.Dialects, r.ExplicitDialects) }

// Speaks reports whether the algorithm's pools may speak a dialect.
func (r Rules) Speaks(d Dialect) bool { return slices.Contains(r.AllDialects(), d) }
