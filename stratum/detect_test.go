package stratum

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/work"
)

// handshakes tells the dialects apart by a miner's first line.
var handshakes = map[string]string{
	"EthereumStratum/1.0.0": "EthereumStratum/1.0.0",
	"eth-proxy":             "eth_submitLogin",
	"EthereumStratum/2.0.0": "mining.hello",
	"Ethash Stratum":        `"params":[]`,
}

// wrongDialectReplies are what a pool may do with the handshake of another dialect.
var wrongDialectReplies = map[string]func(net.Conn){
	"an error":           func(c net.Conn) { fmt.Fprintln(c, `{"id":1,"error":{"code":-3,"message":"Method not found"}}`) },
	"a bare error":       func(c net.Conn) { fmt.Fprintln(c, `{"id":1,"result":null,"error":[20,"Other"]}`) },
	"an error under 999": func(c net.Conn) { fmt.Fprintln(c, `{"id":999,"error":"Invalid request"}`) },
	"a hang-up":          func(c net.Conn) { c.Close() },
	"plain text":         func(c net.Conn) { fmt.Fprintln(c, "Invalid request"); c.Close() },
	"silence":            func(net.Conn) {},
}

// pipeTo connects a client to serve, which gets each connection's first line.
func pipeTo(client *Client, serve func(c net.Conn, handshake string)) (connections *int) {
	connections = new(int)
	client.options.Dial = func(context.Context, string, string) (net.Conn, error) {
		*connections++
		near, far := net.Pipe()
		go func() {
			handshake, _ := bufio.NewReader(far).ReadString('\n')
			go serve(far, handshake)
			_, _ = io.Copy(io.Discard, far)
		}()
		return near, nil
	}
	return connections
}

// runToFirstJob returns nil if a job came.
func runToFirstJob(t *testing.T, client *Client, r *recorder) error {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r.onJob = func(*work.Job) { cancel() }
	if err := client.Run(ctx, 1); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func TestDetection(t *testing.T) {
	for name, mark := range handshakes {
		for refusalName, refuse := range wrongDialectReplies {
			t.Run(name+" after "+refusalName, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					client, r := newTestClient(t, "stratum+tcp://h:1", ethashRules)
					connections := pipeTo(client, func(c net.Conn, handshake string) {
						if strings.Contains(handshake, mark) {
							fmt.Fprintln(c, strings.Join(conversations[name], "\n"))
						} else {
							refuse(c)
						}
					})
					start := time.Now()
					if err := runToFirstJob(t, client, r); err != nil || r.dialect != name || time.Since(start) > 7*time.Second {
						t.Fatalf("found %q after %v: %v", r.dialect, time.Since(start), err)
					}
					*connections = 0
					if err := runToFirstJob(t, client, r); err != nil || *connections != 1 {
						t.Errorf("the next run took %d connections: %v", *connections, err)
					}
				})
			})
		}
	}
}

func TestPlainPoolThatAnswersLikeNiceHashIsToldByItsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, r := newTestClient(t, "h:1", ethashRules)
		pipeTo(client, func(c net.Conn, handshake string) {
			if strings.Contains(handshake, "mining.subscribe") {
				fmt.Fprintln(c, `{"id":1,"result":[["mining.notify","1"],"00"]}`, strings.Join(conversations["Ethash Stratum"][1:], "\n"))
			} else {
				wrongDialectReplies["an error"](c)
			}
		})
		if err := runToFirstJob(t, client, r); err != nil || r.dialect != "Ethash Stratum" {
			t.Errorf("found %q: %v", r.dialect, err)
		}
	})
}

func TestOneUnansweredHandshakeDoesNotLeadDetectionAstray(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, r := newTestClient(t, "h:1", ethashRules)
		start := time.Now()
		pipeTo(client, func(c net.Conn, handshake string) {
			if time.Since(start) > 0 && strings.Contains(handshake, "mining.subscribe") {
				fmt.Fprintln(c, strings.Join(conversations["EthereumStratum/1.0.0"], "\n"))
			}
		})
		if runToFirstJob(t, client, r) == nil || runToFirstJob(t, client, r) != nil || time.Since(start) > 9*time.Second {
			t.Errorf("found %q after %v", r.dialect, time.Since(start))
		}
	})
}

func TestRefusedLoginIsNotMistakenForAnotherDialect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, r := newTestClient(t, "h:1", ethashRules)
		pipeTo(client, func(c net.Conn, handshake string) {
			if strings.Contains(handshake, "eth_submitLogin") {
				fmt.Fprintln(c, `{"id":1,"error":{"code":-1,"message":"Invalid login"}}`)
			} else {
				wrongDialectReplies["an error"](c)
			}
		})
		err := runToFirstJob(t, client, r)
		if wantError(t, err, "Invalid login"); !errors.Is(err, ErrLogin) {
			t.Errorf("%v is no ErrLogin", err)
		}
	})
}

func TestPoolThatChangesItsDialectIsFoundAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, r := newTestClient(t, "h:1", ethashRules)
		for _, name := range []string{"eth-proxy", "EthereumStratum/1.0.0"} {
			pipeTo(client, func(c net.Conn, handshake string) {
				if strings.Contains(handshake, handshakes[name]) {
					fmt.Fprintln(c, strings.Join(conversations[name], "\n"))
				} else {
					wrongDialectReplies["an error"](c)
				}
			})
			for runs := 0; runToFirstJob(t, client, r) != nil; runs++ {
				if runs > maxFailedHandshakes {
					t.Fatalf("%s was not found", name)
				}
			}
		}
	})
}

func TestHangUpsAtTheLoginBecomeARefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, r := newTestClient(t, "h:1", blockRules)
		pipeTo(client, func(c net.Conn, _ string) {
			fmt.Fprintln(c, `{"id":1,"result":`+subscribed+`}`)
			c.Close()
		})
		for run := 1; run <= maxFailedHandshakes; run++ {
			err := runToFirstJob(t, client, r)
			if wantError(t, err, "wallet address"); errors.Is(err, ErrLogin) != (run == maxFailedHandshakes) {
				t.Errorf("run %d ended with %v", run, err)
			}
		}
	})
}

func TestPlainTextServiceIsQuoted(t *testing.T) {
	for _, rules := range []work.Rules{blockRules, ethashRules} {
		for _, text := range []string{"SSH-2.0-OpenSSH_9.2\r\nInvalid identification\r\n", "-ERR unknown command\n", "login: "} {
			for _, hangsUp := range []bool{false, true} {
				synctest.Test(t, func(t *testing.T) {
					client, r := newTestClient(t, "h:1", rules)
					pipeTo(client, func(c net.Conn, _ string) {
						if fmt.Fprint(c, text); hangsUp {
							c.Close()
						}
					})
					first, _, _ := strings.Cut(text, "\n")
					err := runToFirstJob(t, client, r)
					if wantError(t, err, fmt.Sprintf("said %q", strings.TrimSpace(first))); strings.Contains(err.Error(), "TLS") {
						t.Errorf("%v suggests TLS", err)
					}
					if first != text && !strings.Contains(r.log.String(), strings.TrimSpace(first)) {
						t.Errorf("the log did not quote it at once: %s", &r.log)
					}
				})
			}
		}
	}
}

func TestPlainTextBeforeAHangUpIsQuotedWithoutThePassword(t *testing.T) {
	k := newTestSession(t, "w:hunter2@h:1", blockRules)
	k.hear("Welcome!")
	k.answer("mining.subscribe", subscribed)
	k.hear("hunter2 is \x1b wrong")
	k.hangUp(errHungUp)
	wantError(t, k.explain(k.session), `said "*** is \x1b wrong"`)
}
