package localpool

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"
)

// pollerTimeout ends the session of a getwork miner that has stopped asking.
const pollerTimeout = time.Minute

// getwork is eth-proxy's calls over HTTP, where nothing can be pushed.
type getwork struct{ ethProxy }

func newGetwork(s *session) dialect { return getwork{ethProxy{s}} }

func (getwork) name() string { return "getwork" }

// serveGetwork answers one call. The login is the path, /WALLET/WORKER, or
// else HTTP's own, whose password may then fix the difficulty.
func (p *Pool) serveGetwork(ctx context.Context, w http.ResponseWriter, r *http.Request, polled service) {
	var call request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxMessage)).Decode(&call); err != nil {
		http.Error(w, "The body is not a JSON-RPC request.", http.StatusBadRequest)
		return
	}
	worker, password, _ := r.BasicAuth()
	if path := strings.Trim(r.URL.Path, "/"); path != "" {
		worker = strings.ReplaceAll(path, "/", ".")
	}

	var result value
	s, refused := p.pollers.session(worker, func() (*session, *refusal) {
		s := p.newSession(r.RemoteAddr)
		s.dialect = polled.start(s)
		return s, s.login(worker, password)
	})
	if refused == nil {
		s.mu.Lock()
		result, refused = s.dialect.call(ctx, call)
		s.mu.Unlock()
	}
	reply := polled.start(s).reply(call, result, refused) // s is nil if the login was refused
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // a miner that has gone needs no answer
}

// pollers are the sessions of getwork miners. Having no connection to belong
// to, they are kept by login.
type pollers struct {
	mu       sync.Mutex
	byWorker map[string]poller
}

type poller struct {
	session *session
	seen    time.Time
}

// session returns a worker's session, which it opens if there is none.
func (ps *pollers) session(worker string, open func() (*session, *refusal)) (*session, *refusal) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	s := ps.byWorker[worker].session
	if s == nil {
		if len(ps.byWorker) == maxConnections {
			return nil, otherError("The pool is full")
		}
		var refused *refusal
		if s, refused = open(); refused != nil {
			return nil, refused
		}
	}
	ps.byWorker[worker] = poller{s, time.Now()}
	return s, nil
}

func (ps *pollers) expire(now time.Time) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for worker, p := range ps.byWorker {
		if now.Sub(p.seen) > pollerTimeout {
			p.session.logout()
			delete(ps.byWorker, worker)
		}
	}
}
