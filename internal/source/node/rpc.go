package node

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/lodeminer/lode/internal/host/dial"
	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
)

const (
	// maxAnswer is six times the template of a full 4 MB block.
	maxAnswer  = 64 << 20
	maxHeaders = 64 << 10
	maxCookie  = 1 << 10
	maxExcerpt = 200     // bytes of a node's words that are passed on
	maxDump    = 2 << 10 // bytes of a message that are dumped
	// clockStep is how finely a call is timed.
	clockStep = 250 * time.Millisecond
)

var (
	errHungUp  = errors.New("the node closed the connection")
	errBusy    = errors.New("the node is busy")
	errTimeout = errors.New("timeout")
	errTooLong = fmt.Errorf("is larger than %d MiB", maxAnswer>>20)
)

// lenient takes the JSON of old nodes, and is faster than the default.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// An rpc makes JSON-RPC calls to a node. It is safe for concurrent use.
type rpc struct {
	node      Node
	url       string
	agent     string
	timeout   time.Duration // of an ordinary call
	dump      *slog.Logger
	transport *http.Transport
	lastID    atomic.Uint64
}

func newRPC(n Node, config failover.Config) (*rpc, error) {
	target, err := url.Parse(n.URL)
	if err != nil {
		return nil, err
	}
	route := dial.Route{
		Dial: config.Dial, Proxy: n.Proxy, TLS: target.Scheme == "https", Fingerprint: n.Fingerprint, Insecure: n.Insecure,
		Server: "node", PlainScheme: "http://", HungUp: errHungUp,
	}
	if route.Dial == nil {
		route.Dial = dial.System.DialContext
	}
	target.Scheme = "http" // the route has the TLS
	return &rpc{
		node: n, url: target.String(), agent: config.Agent, timeout: config.ResponseTimeout,
		dump: cmp.Or(config.Dump, slog.New(slog.DiscardHandler)),
		transport: &http.Transport{
			// An old node has four threads for calls, and an idle connection holds one.
			DisableKeepAlives:      true,
			DisableCompression:     true,
			MaxResponseHeaderBytes: maxHeaders,
			DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
				// The library lets a dial outlive its call, which would pile up sockets.
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				defer context.AfterFunc(ctx.Value(callKey{}).(context.Context), cancel)()
				socket, err := route.Open(ctx, address)
				if err != nil {
					return nil, failure(status.PoolDown, "%w", err)
				}
				return socket, nil
			},
		},
	}, nil
}

// callKey finds a call's own context in that of its dial.
type callKey struct{}

// ask makes an ordinary call, and decodes its result. One of another type
// counts as a refusal.
func ask[Result any](ctx context.Context, r *rpc, method string, params ...any) (result Result, _ error) {
	answer, err := r.call(ctx, r.timeout, method, params...)
	if err == nil && json.Unmarshal(answer, &result, lenient) != nil {
		err = &rpcError{Message: "an unexpected result: " + r.excerpt(answer), method: method}
	}
	return result, err
}

// call returns the result of a call. With a limit of 0 it waits for ever.
func (r *rpc) call(ctx context.Context, limit time.Duration, method string, params ...any) (result jsontext.Value, _ error) {
	err := r.callWith(ctx, limit, func(d *jsontext.Decoder) error { return json.UnmarshalDecode(d, &result) }, method, params...)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// A resultReader consumes a call's result while the answer is being parsed, so
// that a template's megabytes are scanned only once. It fails only for bad JSON.
type resultReader func(*jsontext.Decoder) error

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (read *resultReader) UnmarshalJSONFrom(d *jsontext.Decoder) error { return (*read)(d) }

// callWith is call with a reader, whose work counts only if there is no error.
func (r *rpc) callWith(ctx context.Context, limit time.Duration, read resultReader, method string, params ...any) error {
	body, err := json.Marshal(struct {
		Version string `json:"jsonrpc"` // without it, btcd answers with nothing
		ID      uint64 `json:"id"`
		Method  string `json:"method"`
		Params  []any  `json:"params"`
	}{"1.0", r.lastID.Add(1), method, params}, lenient)
	if err != nil {
		return err
	}
	ctx, cancel := withRunningTimeout(ctx, limit)
	defer cancel()
	r.dumpMessage(">>", body)
	code, answer, err := r.post(ctx, body)
	switch _, known := errors.AsType[*failover.ConnectionError](err); {
	case err == nil:
		r.dumpMessage("<<", answer)
		return r.readAnswer(method, code, answer, read)
	case errors.Is(context.Cause(ctx), errTimeout):
		return failure(status.PoolSilent, "the node did not answer %s in %v", method, limit)
	case errors.Is(err, errTooLong):
		return failure(status.NodeTemplateRefused, "the node's answer to %s %w", method, err)
	case known:
		return err
	}
	return failure(status.PoolDown, "the request failed (%q); if the node has TLS, use https://, and for a pool, stratum+tcp://",
		r.excerpt([]byte(dial.RootCause(err, errHungUp).Error())))
}

// withRunningTimeout counts only the time in which the process runs, so that an
// answer which came during SIGSTOP or a suspend is still read.
func withRunningTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if limit > 0 {
		go func() {
			for left := limit; left > 0 && sleep(ctx, min(left, clockStep)); left -= clockStep {
				continue
			}
			cancel(errTimeout)
		}()
	}
	return ctx, func() { cancel(nil) }
}

// sleep reports whether it slept for all of d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// post follows no redirect, which could take the password elsewhere.
func (r *rpc) post(ctx context.Context, body []byte) (code int, answer []byte, _ error) {
	request, err := http.NewRequestWithContext(context.WithValue(ctx, callKey{}, ctx), http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	user, password, err := r.login()
	if err != nil {
		return 0, nil, failure(status.NodeLoginRefused, "cannot read the cookie, which a node writes as it starts: %w", err)
	}
	if user != "" || password != "" {
		request.SetBasicAuth(user, password)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", r.agent)
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if response.ContentLength > maxAnswer {
		return 0, nil, errTooLong
	}
	answer, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	if len(answer) > maxAnswer {
		return 0, nil, errTooLong
	}
	return response.StatusCode, answer, err
}

// login reads any cookie afresh, since it changes whenever the node starts.
func (r *rpc) login() (user, password string, _ error) {
	if r.node.Cookie == "" {
		return r.node.User, r.node.Password, nil
	}
	file, err := os.Open(r.node.Cookie)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxCookie))
	login := strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
	user, password, ok := strings.Cut(login, ":")
	if err == nil && (!ok || strings.ContainsAny(login, "\r\n")) {
		err = fmt.Errorf("%s does not hold USER:PASSWORD on one line", r.node.Cookie)
	}
	return user, password, err
}

// readAnswer reads an answer whatever its HTTP status, which for a refusal is 500
// or 404 at some nodes and 200 at others.
func (r *rpc) readAnswer(method string, code int, body []byte, read resultReader) error {
	var answer struct {
		Result resultReader `json:"result"`
		Error  *rpcError    `json:"error"`
	}
	hasResult := false
	answer.Result = func(d *jsontext.Decoder) error {
		hasResult = true
		return read(d)
	}
	isJSON := json.Unmarshal(body, &answer, lenient) == nil
	switch refusal := answer.Error; {
	case code == http.StatusUnauthorized:
		return failure(status.NodeLoginRefused, "the node refuses the RPC user or password")
	case code == http.StatusForbidden:
		return failure(status.NodeLoginRefused, "the node forbids %s to this user or host (see its rpcallowip and rpcwhitelist)", method)
	case isJSON && refusal != nil:
		refusal.method, refusal.Message = method, r.excerpt([]byte(refusal.Message))
		if state, passes := passingStates[refusal.Code]; passes {
			return failure(status.NodeNotReady, "the node %s (%q)", state, refusal.Message)
		}
		return refusal
	case isJSON && hasResult && code == http.StatusOK:
		return nil
	case code == http.StatusServiceUnavailable || code == http.StatusTooManyRequests:
		return failure(status.NodeNotReady, "%w (%q)", errBusy, r.excerpt(body))
	}
	return failure(status.PoolDown, "the answer is not JSON-RPC, but HTTP %d with %q", code, r.excerpt(body))
}

// excerpt returns the start of a node's words.
func (r *rpc) excerpt(text []byte) string { return r.redacted(text, maxExcerpt) }

// redacted returns the start of a text, without the password where a server
// repeats it. One of a letter or two is in too many words.
func (r *rpc) redacted(text []byte, length int) string {
	start := string(text[:min(len(text), length+2*maxCookie)])
	if user, password, _ := r.login(); len(password) >= 3 {
		header := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		start = strings.NewReplacer(password, "***", header, "***").Replace(start)
	}
	return strings.TrimSpace(start[:min(len(start), length)])
}

func (r *rpc) dumpMessage(direction string, message []byte) {
	if r.dump.Enabled(context.Background(), slog.LevelDebug) {
		r.dump.Debug(direction, "pool", r.node.URL, "bytes", len(message), "line", r.redacted(message, maxDump))
	}
}
