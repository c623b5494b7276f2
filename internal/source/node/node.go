// Package node mines alone at a coin's own node, by getblocktemplate (BIP 22
// and 23). A [Node] is one entry in failover's list.
//
//	node ─ template ─▶ session ─ job ─▶ devices ─ find ─▶ Keeper ─▶ every node of the chain
//	                                                         └────▶ folder, spare folder or log
//
// A session is one run of templates, and ends at the first failure. Found blocks
// belong to the process's one [Keeper]. A find may be a year's work, so whatever
// could make it worthless is checked before the first job: the payout script,
// the algorithm, and a trial block.
package node

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/stratum"
)

// DefaultFolder is where found blocks go, unless the operator says otherwise.
const DefaultFolder = "blocks"

// A Node says where a node is, how to log in, and whom its blocks pay. It can be
// mined at once [Keeper.Bind] has given it a keeper.
type Node struct {
	Spec *kernels.Spec
	// Catalog lists the algorithms that an error may suggest, for an address of another coin.
	Catalog []*kernels.Spec

	URL            string // http:// or https://, without the login
	User, Password string
	Cookie         string // a file that holds the login, in place of User and Password

	Fingerprint []byte // pins the TLS certificate
	Insecure    bool   // takes any TLS certificate
	Proxy       *url.URL

	Address    string // gets the reward
	Signature  string // text for the coinbase
	NoLongPoll bool
	Folder     string // for found blocks

	keeper *Keeper
}

// Info implements [failover.Upstream]. The user is whoever is paid, as at a pool.
func (n Node) Info() failover.Info { return failover.Info{URL: n.URL, User: n.Address} }

// Equal implements [failover.Upstream].
func (n Node) Equal(other failover.Upstream) bool { return reflect.DeepEqual(n, other) }

func (n Node) sameLogin(other Node) bool {
	return n.User == other.User && n.Password == other.Password && n.Cookie == other.Cookie
}

// NewClient implements [failover.Upstream].
func (n Node) NewClient(config failover.Config, handler stratum.Handler) (failover.Client, error) {
	if err := n.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", n.URL, err)
	}
	return newClient(n, config, handler), nil
}

func (n Node) check() error {
	switch _, badURL := url.Parse(n.URL); {
	case badURL != nil:
		return badURL
	case n.Address == "":
		return errors.New("a node needs an address to pay: add --coinbase-addr ADDRESS")
	case len(n.Signature) > maxSignature:
		return fmt.Errorf("--coinbase-sig has %d bytes, and a coinbase has room for %d", len(n.Signature), maxSignature)
	}
	return nil
}
