package stratum

import (
	"bufio"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lodeminer/lode/work"
)

// answerV1 is a pool that accepts everything.
func answerV1(line []byte) string {
	m, _ := decode(line)
	switch {
	case m == nil:
		return "HTTP/1.0 is not spoken here\n"
	case m.Method == "mining.subscribe":
		return fmt.Sprintf(`{"id":%s,"result":%s}`+"\n%s\n", m.ID, subscribed, notify("1", true))
	}
	return fmt.Sprintf(`{"id":%s,"result":true}`+"\n", m.ID)
}

func serveV1(c net.Conn) {
	for lines := bufio.NewScanner(c); lines.Scan(); {
		fmt.Fprint(c, answerV1(lines.Bytes()))
	}
}

func listen(t *testing.T, serve func(net.Conn)) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var served sync.WaitGroup
	t.Cleanup(func() { listener.Close(); served.Wait() })
	served.Go(func() {
		for {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			served.Go(func() { defer c.Close(); serve(c) })
		}
	})
	return listener.Addr().String()
}

func webServer(t *testing.T, secure bool, handler http.HandlerFunc) (server *httptest.Server, pin func(*Pool)) {
	server = httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelInfo)
	t.Cleanup(server.Close)
	if !secure {
		server.Start()
		return server, func(*Pool) {}
	}
	server.StartTLS()
	return server, func(p *Pool) { p.Fingerprint = new(sha256.Sum256(server.Certificate().Raw))[:] }
}

// A oneShareHandler submits a share for the first job, and stops at its verdict.
type oneShareHandler struct {
	*recorder
	stop context.CancelFunc
}

func (f oneShareHandler) Judge(v Verdict) { f.recorder.Judge(v); f.stop() }

// mineOne returns nil if a share was accepted.
func mineOne(t *testing.T, url string, rules work.Rules, edits ...func(*Pool)) error {
	client, r := newTestClient(t, url, rules, edits...)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	client.handler, r.onJob = oneShareHandler{r, stop}, func(job *work.Job) { client.Submit(ctx, shareOf(job, 1)) }
	if err := client.Run(ctx, 1); len(r.verdicts) == 0 || r.verdicts[0].Outcome != Accepted {
		return err
	}
	return nil
}

func mustMine(t *testing.T, url string, rules work.Rules, edits ...func(*Pool)) {
	t.Helper()
	if err := mineOne(t, url, rules, edits...); err != nil {
		t.Errorf("%s: %v", url, err)
	}
}

func TestTLS(t *testing.T) {
	web, pin := webServer(t, true, nil)
	address := listen(t, func(c net.Conn) { serveV1(tls.Server(c, &tls.Config{Certificates: web.TLS.Certificates})) })
	url, cure := "stratum+ssl://"+address, fmt.Sprintf("--tls-fingerprint %x", sha256.Sum256(web.Certificate().Raw))

	mustMine(t, url, blockRules, pin)
	mustMine(t, url, blockRules, func(p *Pool) { p.Insecure = true })
	wantError(t, mineOne(t, url, blockRules), "certificate was refused", cure)
	wantError(t, mineOne(t, url, blockRules, func(p *Pool) { p.Insecure, p.Fingerprint = true, make([]byte, 32) }), "not the pinned", cure)
	wantError(t, mineOne(t, address, blockRules), "TLS port", "stratum+ssl://")
}

func TestWrongPorts(t *testing.T) {
	web, _ := webServer(t, false, http.NotFound)
	address := web.Listener.Addr().String()
	wantError(t, mineOne(t, address, blockRules), "speaks HTTP")
	wantError(t, mineOne(t, address, ethashRules), "speaks HTTP")
	wantError(t, mineOne(t, "stratum+ssl://"+address, blockRules), "not a TLS port")
	wantError(t, mineOne(t, "ws://"+address, blockRules), "HTTP 404")
	wantError(t, mineOne(t, "http://"+address, ethashRules), "HTTP 404")
	wantError(t, mineOne(t, "http://"+listen(t, serveV1), ethashRules), "stratum+tcp://")
}

// bridge wants frames of one kind and a pong, and cuts its answers every
// few bytes, with no newlines.
func bridge(t *testing.T, kind int, newline bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil || r.RequestURI != "/a%20b?pool=h:1" {
			t.Errorf("%s: %v", r.RequestURI, err)
			return
		}
		defer ws.Close()
		ponged := false
		ws.SetPongHandler(func(string) error { ponged = true; return nil })
		err = ws.WriteMessage(websocket.PingMessage, nil)
		for err == nil {
			got, line, broken := ws.ReadMessage()
			if broken != nil || got != kind {
				_ = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseUnsupportedData, ""))
				_, _, _ = ws.ReadMessage() // lets the close frame arrive
				return
			}
			if strings.HasSuffix(string(line), "\n") != newline || strings.Contains(string(line), "submit") && !ponged {
				t.Errorf("got %q, with a pong %v", line, ponged)
			}
			for answer := strings.ReplaceAll(answerV1(line), "\n", ""); answer != "" && err == nil; answer = answer[min(25, len(answer)):] {
				err = ws.WriteMessage(kind, []byte(answer[:min(25, len(answer))]))
			}
		}
	}
}

func TestWebSocket(t *testing.T) {
	for _, c := range []struct {
		kind            int
		secure, newline bool
	}{{websocket.TextMessage, false, true}, {websocket.TextMessage, true, false}, {websocket.BinaryMessage, false, true}} {
		web, pin := webServer(t, c.secure, bridge(t, c.kind, c.newline))
		url := strings.Replace(web.URL, "http", "ws", 1) + "/a%20b?pool=h:1"
		mustMine(t, url, blockRules, pin, func(p *Pool) { p.NoNewline = !c.newline })
	}
}

func TestGetwork(t *testing.T) {
	for _, secure := range []bool{false, true} {
		polls := 0
		web, pin := webServer(t, secure, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if _, password, _ := r.BasicAuth(); len(body) > 256 || r.URL.Path != "/0xW/rig1" || password != "x" ||
				r.Header.Get("Content-Type") != "application/json" {
				t.Errorf("got %s at %v", body, r.URL)
			}
			w.Header().Set("Connection", "close")
			m, _ := decode(body)
			if m.Method == "eth_submitWork" {
				fmt.Fprintf(w, "{\n \"id\": %s,\n \"result\": true\n}", m.ID)
			} else if polls++; polls == 1 {
				fmt.Fprintf(w, `{"id":%s,"error":{"code":-32000,"message":"no mining work available yet"}}`, m.ID)
			} else {
				fmt.Fprint(w, pushed(someHash, zeroHash, `"0xff"`))
			}
		})
		mustMine(t, web.URL+"/0xW/rig1", ethashRules, pin, func(p *Pool) { p.User = address + ".rig1" })
	}
}

func TestGetworkPutsTheLoginInThePathUnlessItIsANode(t *testing.T) {
	for _, path := range []string{"/" + address + "/rig1", "/"} {
		web, _ := webServer(t, false, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			switch m, _ := decode(body); {
			case r.URL.Path != path:
				http.NotFound(w, r)
			case m.Method == "eth_getWork":
				fmt.Fprint(w, pushed(someHash, zeroHash, `"0xff"`))
			default:
				fmt.Fprintf(w, `{"id":%s,"result":true}`, m.ID)
			}
		})
		mustMine(t, web.URL, ethashRules, func(p *Pool) { p.User = address + ".rig1" })
	}
}

// socks expects a client's bytes, step by step, and then plays the pool itself.
func socks(t *testing.T, steps ...string) func(*Pool) {
	proxy := listen(t, func(c net.Conn) {
		for i := 0; i < len(steps); i += 2 {
			got := make([]byte, len(steps[i]))
			if _, err := io.ReadFull(c, got); err != nil || string(got) != steps[i] {
				t.Errorf("the proxy got %q, want %q", got, steps[i])
				return
			}
			fmt.Fprint(c, steps[i+1])
		}
		serveV1(c)
	})
	return func(p *Pool) { p.Proxy, _ = ParseProxy("u:secret@" + proxy) }
}

func TestProxyResolvesThePoolsName(t *testing.T) {
	const hello, login = "\x05\x02\x00\x02", "\x01\x01u\x06secret"
	mustMine(t, "pool.invalid:258", blockRules,
		socks(t, hello, "\x05\x02", login, "\x01\x00", "\x05\x01\x00\x03\x0cpool.invalid\x01\x02", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"))

	err := mineOne(t, "pool.invalid:258", blockRules, socks(t, hello, "\x05\x02", login, "\x01\x01"))
	if wantError(t, err, "proxy", "authentication"); err != nil && strings.Contains(err.Error(), "secret") {
		t.Errorf("%v shows the password", err)
	}
}

func TestEndlessMessageEndsEveryTransport(t *testing.T) {
	flood := strings.Repeat("a", 2*maxMessage)
	web, _ := webServer(t, false, func(w http.ResponseWriter, r *http.Request) {
		if !websocket.IsWebSocketUpgrade(r) {
			fmt.Fprint(w, flood)
		} else if ws, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			_, _, _ = ws.ReadMessage()
			_ = ws.WriteMessage(websocket.TextMessage, []byte(flood))
			ws.Close()
		}
	})
	socket := listen(t, func(c net.Conn) { fmt.Fprint(c, flood); serveV1(c) })
	for _, url := range []string{web.URL, "stratum1+ws://" + web.Listener.Addr().String(), "stratum1+tcp://" + socket} {
		if err := mineOne(t, url, ethashRules); !errors.Is(err, errTooLong) {
			t.Errorf("%s ended with %v", url, err)
		}
	}
}
