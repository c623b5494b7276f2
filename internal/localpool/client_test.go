package localpool

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"testing"
	"time"
)

// newPool returns a pool on a free port, whose templates change only when a test says so.
func newPool(t testing.TB, config Config) *Pool {
	t.Helper()
	config.Listen = "127.0.0.1:0"
	config.JobInterval = cmp.Or(config.JobInterval, time.Hour)
	config.Vault = filepath.Join(t.TempDir(), "vault.txt")
	p, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.listener.Close() })
	return p
}

// start runs a pool until the test ends.
func start(t testing.TB, config Config) *Pool {
	t.Helper()
	p := newPool(t, config)
	stopped := make(chan error)
	go func() { stopped <- p.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return p
}

// An incoming is any message from the pool.
type incoming struct {
	ID     *int
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  json.RawMessage
}

func (m incoming) failed() bool { return m.Error != nil && string(m.Error) != "null" }

// A client is a miner that a test drives by hand.
type client struct {
	t       testing.TB
	conn    io.ReadWriter
	decoder *json.Decoder
	pushed  []incoming // what came while it waited for a reply
}

func newClient(t testing.TB, conn io.ReadWriter) *client {
	return &client{t: t, conn: conn, decoder: json.NewDecoder(conn)}
}

func dial(t testing.TB, p *Pool) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", p.Addr())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

// callID is the ID of every call, as it is of every share from the cpuminers.
const callID = 4

func (c *client) call(method string, params ...value) incoming {
	c.t.Helper()
	return c.callWith(method, params)
}

// callWith takes params that may be an object.
func (c *client) callWith(method string, params value) incoming {
	c.t.Helper()
	check(c.t, json.NewEncoder(c.conn).Encode(message{"id": callID, "method": method, "params": params}))
	for {
		m := c.read()
		if m.ID != nil && *m.ID == callID {
			return m
		}
		c.pushed = append(c.pushed, m)
	}
}

// must makes a call that has to succeed, and returns its result.
func (c *client) must(method string, params ...value) json.RawMessage {
	c.t.Helper()
	reply := c.call(method, params...)
	if reply.failed() {
		c.t.Fatalf("%s%v: %s", method, params, reply.Error)
	}
	return reply.Result
}

// next returns the next message that is not a reply, which must have a method.
func (c *client) next(method string) (m incoming) {
	c.t.Helper()
	if len(c.pushed) > 0 {
		m, c.pushed = c.pushed[0], c.pushed[1:]
	} else {
		m = c.read()
	}
	if m.Method != method {
		c.t.Fatalf("the pool sent %q %s, want %q", m.Method, m.Params, method)
	}
	return m
}

func (c *client) read() (m incoming) {
	c.t.Helper()
	check(c.t, c.decoder.Decode(&m))
	return m
}

// unpack decodes the first elements of a list into pointers, or nil to skip one.
func unpack(t testing.TB, data json.RawMessage, into ...value) {
	t.Helper()
	if err := json.Unmarshal(data, &into); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
}

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(text)
	check(t, err)
	return data
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantCode checks the code in a Stratum v1 refusal.
func wantCode(t testing.TB, reply incoming, want int) {
	t.Helper()
	var code int
	unpack(t, reply.Error, &code)
	if code != want || string(reply.Result) == "true" {
		t.Errorf("the reply is %s with error %s, want code %d", reply.Result, reply.Error, want)
	}
}

// counts returns the shares in a tally, in a form that is easy to compare.
func counts(t Tally) string {
	return fmt.Sprintf("accepted %d stale %d duplicate %d low %d invalid %d", t.Accepted, t.Stale, t.Duplicate, t.LowDifficulty, t.Invalid)
}

func wantCounts(t testing.TB, got, want Tally) {
	t.Helper()
	if counts(got) != counts(want) {
		t.Errorf("the pool counts %s\nwant %s", counts(got), counts(want))
	}
}

// ask puts a request straight to a session.
func ask(s *session, method string, p ...string) []message {
	return s.answer(context.Background(), request{Method: method, Params: p})
}
