package stratum

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lodeminer/lode/internal/host/dial"
	"github.com/lodeminer/lode/work"
)

// twoAddresses gives every name two addresses, each with its own way to connect.
func twoAddresses(client *Client, first, second dial.Func) {
	client.addresses.Lookup = func(context.Context, string) ([]net.IPAddr, error) {
		return []net.IPAddr{{IP: net.IPv4(127, 0, 0, 1)}, {IP: net.IPv4(127, 0, 0, 2)}}, nil
	}
	client.addresses.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.HasPrefix(address, "127.0.0.1:") {
			return first(ctx, network, address)
		}
		return second(ctx, network, address)
	}
}

func dialTo(listener string) dial.Func {
	return func(ctx context.Context, network, _ string) (net.Conn, error) {
		return dial.System.DialContext(ctx, network, listener)
	}
}

// runsThatPay runs a client some times with one share each, and returns which runs had it accepted.
func runsThatPay(t *testing.T, client *Client, r *recorder, runs int) string {
	var paid []bool
	for connection := range uint64(runs) {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		r.verdicts = nil
		client.handler, r.onJob = oneShareHandler{r, stop}, func(job *work.Job) { client.Submit(ctx, shareOf(job, 1)) }
		_ = client.Run(ctx, connection)
		stop()
		paid = append(paid, len(r.verdicts) > 0 && r.verdicts[0].Outcome == Accepted)
	}
	return fmt.Sprint(paid)
}

func TestEveryTransportMovesOnFromAnAddressThatHangsUp(t *testing.T) {
	bridged, pin := webServer(t, true, bridge(t, websocket.TextMessage, true))
	secure := listen(t, func(c net.Conn) {
		server := tls.Server(c, &tls.Config{Certificates: bridged.TLS.Certificates})
		if server.Handshake() == nil && server.ConnectionState().ServerName == "pool.example" {
			serveV1(server)
		}
	})
	getwork, _ := webServer(t, false, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Connection", "close")
		if m, _ := decode(body); m.Method == getWorkMethod {
			fmt.Fprint(w, pushed(someHash, zeroHash, `"0xff"`))
		} else {
			fmt.Fprintf(w, `{"id":%s,"result":true}`, m.ID)
		}
	})
	for url, c := range map[string]struct {
		listener string
		rules    work.Rules
	}{
		"stratum+tcp://pool.example:1":        {listen(t, serveV1), blockRules},
		"stratum+ssl://pool.example:1":        {secure, blockRules},
		"wss://pool.example:1/a%20b?pool=h:1": {bridged.Listener.Addr().String(), blockRules},
		"http://pool.example:1/0xW":           {getwork.Listener.Addr().String(), ethashRules},
	} {
		client, r := newTestClient(t, url, c.rules, pin)
		twoAddresses(client, dialTo(listen(t, func(net.Conn) {})), dialTo(c.listener))
		if got := runsThatPay(t, client, r, 3); got != "[false true true]" {
			t.Errorf("%s: the runs that paid are %s", url, got)
		}
	}
}

func TestAddressThatGivesJobsAndPaysNothingIsLeft(t *testing.T) {
	for name, onShare := range map[string]func(net.Conn){
		"a reject":  func(c net.Conn) { fmt.Fprintln(c, `{"id":4,"result":false}`) },
		"a hang-up": func(c net.Conn) { c.Close() },
	} {
		client, r := newTestClient(t, "pool.example:1", blockRules)
		twoAddresses(client, dialTo(listen(t, func(c net.Conn) {
			for lines := bufio.NewScanner(c); lines.Scan(); {
				if strings.Contains(lines.Text(), "mining.submit") {
					onShare(c)
				} else {
					fmt.Fprint(c, answerV1(lines.Bytes()))
				}
			}
		})), dialTo(listen(t, serveV1)))
		if got := runsThatPay(t, client, r, 3); got != "[false true true]" {
			t.Errorf("after %s, the runs that paid are %s", name, got)
		}
	}
}

func TestAddressThatGetsNoShareIsJudgedByHowItsRunEnds(t *testing.T) {
	for name, c := range map[string]struct {
		hangUpAfter, stopAfter time.Duration
		stays                  bool
	}{
		"a hang-up after the first job": {hangUpAfter: time.Second, stopAfter: 24 * time.Hour},
		"silence after the first job":   {hangUpAfter: 2 * time.Hour, stopAfter: 24 * time.Hour},
		"a hang-up after a long time":   {hangUpAfter: 10 * time.Minute, stopAfter: 24 * time.Hour, stays: true},
		"the miner's own stop":          {hangUpAfter: time.Minute, stopAfter: time.Second, stays: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, _ := newTestClient(t, "pool.example:1", blockRules)
			client.options.JobTimeout = 20 * time.Minute
			first := func(context.Context, string, string) (net.Conn, error) {
				near, far := net.Pipe()
				go func() {
					defer far.Close()
					_ = far.SetReadDeadline(time.Now().Add(c.hangUpAfter))
					for lines := bufio.NewScanner(far); lines.Scan(); {
						fmt.Fprint(far, answerV1(lines.Bytes()))
					}
				}()
				return near, nil
			}
			stays := true
			twoAddresses(client, first, func(ctx context.Context, network, address string) (net.Conn, error) {
				stays = false
				return first(ctx, network, address)
			})
			for _, limit := range []time.Duration{c.stopAfter, time.Millisecond} {
				ctx, stop := context.WithTimeout(t.Context(), limit)
				_ = client.Run(ctx, uint64(limit))
				stop()
			}
			if stays != c.stays {
				t.Errorf("after %s, staying is %t", name, stays)
			}
		})
	}
}

func TestRedirectMovesOnAmongItsOwnAddresses(t *testing.T) {
	client, r := newTestClient(t, "pool.example:1", blockRules)
	front := dialTo(listen(t, func(c net.Conn) {
		fmt.Fprintln(c, notice("client.reconnect", `["eu.pool.example",2]`))
		_, _ = io.Copy(io.Discard, c)
	}))
	behindFront := func(serve func(net.Conn)) dial.Func {
		back := dialTo(listen(t, serve))
		return func(ctx context.Context, network, address string) (net.Conn, error) {
			if strings.HasSuffix(address, ":1") {
				return front(ctx, network, address)
			}
			return back(ctx, network, address)
		}
	}
	twoAddresses(client, behindFront(func(net.Conn) {}), behindFront(serveV1))
	if got := runsThatPay(t, client, r, 6); got != "[false false false true false true]" {
		t.Errorf("the runs that paid are %s", got)
	}
}

func TestBadAddressDoesNotHideADialect(t *testing.T) {
	for name, mark := range handshakes {
		for _, fault := range []string{"silence", "a hang-up"} {
			synctest.Test(t, func(t *testing.T) {
				client, r := newTestClient(t, "pool.example:1", ethashRules)
				picking := client.options.Dial
				pipeTo(client, func(c net.Conn, _ string) { wrongDialectReplies[fault](c) })
				bad := client.options.Dial
				pipeTo(client, func(c net.Conn, handshake string) {
					if strings.Contains(handshake, mark) {
						fmt.Fprintln(c, strings.Join(conversations[name], "\n"))
					}
				})
				twoAddresses(client, bad, client.options.Dial)
				client.options.Dial = picking
				if runToFirstJob(t, client, r) == nil || runToFirstJob(t, client, r) != nil || r.dialect != name {
					t.Errorf("after %s, found %q for %s", fault, r.dialect, name)
				}
			})
		}
	}
}
