package node

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/keccak"
	"github.com/lodeminer/lode/kernels/sha256d"
	"github.com/lodeminer/lode/kernels/shavite"
	"github.com/lodeminer/lode/work"
)

// A flavor is how one kind of node differs from the others.
type flavor struct {
	name            string
	spec            *kernels.Spec
	txid            func([]byte) [32]byte
	address, script string
	givesScript     bool
	old             bool // from before segwit, long polls, proposals and getblockheader
	segwitInactive  bool
	late, duplicate any // its answers to such blocks
}

const (
	digest    = "751e76e8199196d454941c45d1b3a323f1433bd6"
	keyScript = "76a914" + digest + "88ac"
)

var (
	knots = flavor{
		name: "Knots", spec: sha256d.SHA256d, txid: work.DoubleSHA256, givesScript: true, late: "inconclusive", duplicate: "duplicate",
		address: "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080", script: "0014" + digest,
	}
	btcd = flavor{
		name: "btcd", spec: sha256d.SHA256d, txid: work.DoubleSHA256, duplicate: "rejected: already have block",
		address: knots.address, script: knots.script,
	}
	maxcoin = flavor{
		name: "Maxcoin", spec: keccak.Keccak, txid: sha256.Sum256, old: true, duplicate: "rejected",
		address: base58Address(110, keccak256), script: keyScript,
	}
	inkcoin = flavor{
		name: "Inkcoin", spec: shavite.SHAvite3, txid: work.DoubleSHA256, old: true, duplicate: "rejected",
		address: base58Address(5, work.DoubleSHA256), script: "a914" + digest + "87",
	}
	creativecoin = flavor{
		name: "Creativecoin", spec: keccak.KeccakC, txid: work.DoubleSHA256, givesScript: true, segwitInactive: true,
		late: "inconclusive", duplicate: "duplicate", address: base58Address(28, work.DoubleSHA256), script: keyScript,
	}
	flavors = []flavor{knots, btcd, maxcoin, inkcoin, creativecoin}
)

type object = map[string]any

// A standIn is a node on pipes. It checks blocks by code of its own.
type standIn struct {
	flavor

	mu        sync.Mutex
	password  string
	down      bool
	chain     []hash
	moved     chan struct{}
	known     map[hash]bool
	calls     map[string]int
	submitted []string
	polls     int // long polls that are waiting
	mostPolls int
	extra     object // laid over each template
	// algorithms, by name, are laid over a template that is asked for with one. Without
	// them a second parameter is an error.
	algorithms map[string]object
	past       map[string]object // the answers to getblock, by ID
	finalOnly  bool              // it refuses a coinbase with a lock time
	// intercept may answer a call itself, or drop it with a panic.
	intercept func(w http.ResponseWriter, r *http.Request, method string) (done bool)

	conns  chan net.Conn
	closed chan struct{}
}

const (
	reward   = 5_000_060_000
	easyBits = "2000ffff" // one hash in 256
)

func newStandIn(f flavor) *standIn {
	return &standIn{
		flavor: f, password: "secret", chain: []hash{{1}, {2}}, moved: make(chan struct{}),
		known: map[hash]bool{}, calls: map[string]int{}, conns: make(chan net.Conn), closed: make(chan struct{}),
	}
}

func (n *standIn) Accept() (net.Conn, error) {
	select {
	case conn := <-n.conns:
		return conn, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *standIn) Close() error { close(n.closed); return nil }
func (*standIn) Addr() net.Addr { return new(net.TCPAddr) }

func (n *standIn) dial(context.Context) (net.Conn, error) {
	if locked(&n.mu, &n.down) {
		return nil, errors.New("connection refused")
	}
	near, far := net.Pipe()
	n.conns <- far
	return near, nil
}

func locked[T any](mu *sync.Mutex, value *T) T {
	mu.Lock()
	defer mu.Unlock()
	return *value
}

func (n *standIn) change(f func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f()
}

func (n *standIn) count(method string) (count int) {
	n.change(func() { count = n.calls[method] })
	return count
}

// rebuild replaces the chain from a height on, with so many blocks of others.
func (n *standIn) rebuild(height, blocks int) {
	n.change(func() {
		for _, id := range n.chain[height:] {
			delete(n.known, id)
		}
		n.chain = n.chain[:height]
		for range blocks {
			n.chain = append(n.chain, sha256.Sum256(n.chain[len(n.chain)-1][:]))
		}
		n.announce()
	})
}

func (n *standIn) announce() {
	close(n.moved)
	n.moved = make(chan struct{})
}

func (n *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Method string
		Params []json.RawMessage
	}
	_ = json.NewDecoder(r.Body).Decode(&call)
	var request struct {
		Mode, Data, LongPollID string
		Rules                  []string
	}
	var algorithm string
	call.Params = append(call.Params, nil, nil)
	_ = json.Unmarshal(call.Params[1], &algorithm)
	switch _ = json.Unmarshal(call.Params[0], &request); {
	case request.Mode == "proposal" && !n.old:
		call.Method, call.Params[0] = "proposal", json.RawMessage(`"`+request.Data+`"`)
	case request.LongPollID != "":
		call.Method = "longpoll"
	}
	n.change(func() { n.calls[call.Method]++ })
	if _, password, _ := r.BasicAuth(); password != locked(&n.mu, &n.password) {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if intercept := locked(&n.mu, &n.intercept); intercept != nil && intercept(w, r, call.Method) {
		return
	}
	if call.Method == "longpoll" {
		n.awaitTip(r.Context(), request.LongPollID)
	}
	result, code := n.answer(call.Method, call.Params[0])
	if template, ok := result.(object); ok && algorithm != "" {
		if maps.Copy(template, n.algorithms[algorithm]); n.algorithms == nil {
			code = -1
		}
	}
	if call.Method == "getblocktemplate" && !slices.Contains(request.Rules, "consensuscleanup") {
		code = invalidParameter
	}
	if code != 0 {
		refuse(w, code, "refused")
		return
	}
	_ = json.NewEncoder(w).Encode(object{"result": result, "error": nil})
}

func refuse(w http.ResponseWriter, code int, message string) {
	w.WriteHeader(http.StatusInternalServerError)
	_ = json.NewEncoder(w).Encode(object{"result": nil, "error": object{"code": code, "message": message}})
}

func (n *standIn) awaitTip(ctx context.Context, id string) {
	n.mu.Lock()
	moved, current := n.moved, id == n.chain[len(n.chain)-1].String()
	n.polls++
	n.mostPolls = max(n.mostPolls, n.polls)
	n.mu.Unlock()
	defer n.change(func() { n.polls-- })
	if current {
		select {
		case <-moved:
		case <-ctx.Done():
		}
	}
}

func (n *standIn) answer(method string, param json.RawMessage) (result any, code int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	var text string
	var number int
	_, _ = json.Unmarshal(param, &text), json.Unmarshal(param, &number)
	switch {
	case method == "validateaddress" && n.givesScript:
		return object{"isvalid": text == n.address, "scriptPubKey": n.script}, 0
	case method == "validateaddress":
		return object{"isvalid": true}, 0
	case method == "getblocktemplate", method == "longpoll":
		return n.template(), 0
	case method == "getblockcount":
		return len(n.chain) - 1, 0
	case method == "getblockhash" && number < len(n.chain):
		return n.chain[number].String(), 0
	case method == "getblock" && n.past[text] != nil:
		return n.past[text], 0
	case method == "getblockhash", method == "getblock":
		return nil, -1
	case method == "submitblock":
		return n.submit(text), 0
	case n.old:
	case method == "proposal":
		return n.fault(unhex(text), len(n.chain)), 0
	case method == "getblockchaininfo":
		return object{"chain": "regtest"}, 0
	case method == "getblockheader" && text == n.chain[len(n.chain)-1].String():
		return object{"confirmations": 1}, 0
	case method == "getblockheader":
		return object{"confirmations": -1}, 0
	}
	return nil, unknownMethod
}

var pending = [][]byte{[]byte("one transaction"), []byte("another"), []byte("a third"), []byte("the last")}

// ids returns the IDs of the pending transactions, and their witness IDs.
func (n *standIn) ids() (ids, witnessIDs []hash) {
	for _, data := range pending {
		ids, witnessIDs = append(ids, n.txid(data[:5])), append(witnessIDs, n.txid(data))
	}
	if n.old || n.segwitInactive {
		return witnessIDs, witnessIDs
	}
	return ids, witnessIDs
}

func (n *standIn) commitment() string {
	_, witnessIDs := n.ids()
	root := merkleRoot(append([]hash{{}}, witnessIDs...))
	return fmt.Sprintf("%x", work.DoubleSHA256(append(root[:], make([]byte, 32)...)))
}

func merkleRoot(level []hash) hash {
	for len(level) > 1 {
		var next []hash
		for pair := range slices.Chunk(level, 2) {
			next = append(next, work.DoubleSHA256(slices.Concat(pair[0][:], pair[len(pair)-1][:])))
		}
		level = next
	}
	return level[0]
}

func (n *standIn) template() object {
	ids, witnessIDs := n.ids()
	var list []object
	for i, data := range pending {
		if list = append(list, object{"data": hex.EncodeToString(data), "hash": witnessIDs[i].String(), "fee": 15_000}); !n.old {
			list[i]["txid"] = ids[i].String()
		}
	}
	tip := n.chain[len(n.chain)-1].String()
	t := object{
		"version": 112, "previousblockhash": tip, "height": len(n.chain), "transactions": list, "coinbasevalue": reward,
		"bits": easyBits, "curtime": 1_800_000_000, "mintime": 1_700_000_000, "coinbaseaux": object{"flags": ""},
	}
	if !n.old {
		t["longpollid"], t["capabilities"], t["default_witness_commitment"] = tip, []string{"proposal"}, n.commitment()
	}
	if n.givesScript {
		t["rules"], t["default_witness_commitment"] = []string{"csv", "!segwit"}, "6a24aa21a9ed"+n.commitment()
	}
	if n.segwitInactive {
		t["rules"] = []string{"csv"}
	}
	maps.Copy(t, n.extra)
	return t
}

func (n *standIn) submit(text string) any {
	n.submitted = append(n.submitted, text)
	block := unhex(text)
	proof := proofOfWork(n.spec, block[:80])
	id, height := hash(work.LittleEndianHash(proof)), 1+slices.Index(n.chain, hash(block[4:36]))
	switch {
	case n.known[id]:
		return n.duplicate
	case height == 0:
		return nil
	case proof[0] != 0 || n.fault(block, height) != nil:
		return "rejected"
	case height < len(n.chain):
		return n.late
	}
	n.known[id], n.chain = true, append(n.chain, id)
	n.announce()
	return nil
}

// fault checks all of a block but its proof of work. Its height is at most 16.
func (n *standIn) fault(block []byte, height int) any {
	coinbase, complete := bytes.CutSuffix(block[81:], bytes.Join(pending, nil))
	hasWitness := coinbase[4] == 0
	if hasWitness {
		coinbase = slices.Concat(coinbase[:4], coinbase[6:len(coinbase)-38], coinbase[len(coinbase)-4:])
	}
	script := coinbase[42 : 42+coinbase[41]]
	outputs := fmt.Sprintf("%x%02x%s", binary.LittleEndian.AppendUint64(nil, reward), len(n.script)/2, n.script)
	if n.old {
		outputs = "01" + outputs
	} else {
		outputs = "02" + outputs + "0000000000000000266a24aa21a9ed" + n.commitment()
	}
	ids, _ := n.ids()
	locks, wantLocks := fmt.Sprintf("%x %x", coinbase[42+len(script):][:4], coinbase[len(coinbase)-4:]), fmt.Sprintf("feffffff %02x000000", height-1)
	if n.finalOnly {
		wantLocks = "ffffffff 00000000"
	}
	switch {
	case locks != wantLocks:
		return "bad-cb-locktime"
	case !complete || int(block[80]) != 1+len(pending):
		return "bad-blk-length"
	case hasWitness != (!n.old && !n.segwitInactive):
		return "unexpected-witness"
	case hash(block[36:68]) != merkleRoot(append([]hash{n.txid(coinbase)}, ids...)):
		return "bad-txnmrklroot"
	case len(script) > 100 || int(script[0]) != 0x50+height:
		return "bad-cb-height"
	case hex.EncodeToString(coinbase[42+len(script)+4:len(coinbase)-4]) != outputs:
		return "bad-cb-amount"
	}
	return nil
}

func unhex(text string) []byte {
	data, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	return data
}
