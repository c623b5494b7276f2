package stratum

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/host/dial"
	"github.com/lodeminer/lode/work"
)

const (
	frozenPoolVariable = "LODE_TEST_FROZEN_POOL"
	frozenTimeout      = time.Second
)

// The miner is this test, run again as a child. The pool stops it for longer
// than its timeout while it waits for something, and answers meanwhile.
func TestStoppedProcessKeepsItsPool(t *testing.T) {
	if address := os.Getenv(frozenPoolVariable); address != "" {
		mineWhileFrozen(t, address)
		return
	}
	for _, during := range []string{"dial", "mining.submit"} {
		t.Run(during, func(t *testing.T) {
			t.Parallel()
			var done atomic.Bool
			started := make(chan *os.Process, 1)
			address := listen(t, func(c net.Conn) {
				for lines := bufio.NewScanner(c); lines.Scan(); {
					if !strings.Contains(lines.Text(), during) || done.Swap(true) {
						fmt.Fprint(c, answerV1(lines.Bytes()))
						continue
					}
					child := <-started
					_ = child.Signal(syscall.SIGSTOP)
					time.Sleep(frozenTimeout * 3 / 2)
					_ = child.Signal(syscall.SIGCONT)
					time.Sleep(2 * tickPeriod) // so that a tick is sure to come before the answer
					fmt.Fprint(c, answerV1(lines.Bytes()))
				}
			})
			var output strings.Builder
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestStoppedProcessKeepsItsPool$")
			child.Env, child.Stdout = append(os.Environ(), frozenPoolVariable+"="+address), &output
			if err := child.Start(); err != nil {
				t.Fatal(err)
			}
			started <- child.Process
			if err := child.Wait(); err != nil || !done.Load() {
				t.Errorf("%v: %s", err, &output)
			}
		})
	}
}

func mineWhileFrozen(t *testing.T, address string) {
	client, r := newTestClient(t, address, blockRules)
	client.options.ResponseTimeout = frozenTimeout
	// Like a proxy's or TLS's handshake, this dial has to wait for the far end.
	client.options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		c, err := dial.System.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		deadline, _ := ctx.Deadline()
		_ = c.SetDeadline(deadline)
		fmt.Fprintln(c, `{"id":0,"method":"dial"}`)
		if _, err = bufio.NewReader(c).ReadString('\n'); err != nil {
			c.Close()
			return nil, err
		}
		return c, c.SetDeadline(time.Time{})
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	client.handler, r.onJob = oneShareHandler{r, stop}, func(job *work.Job) { client.Submit(ctx, shareOf(job, 1)) }
	if err := client.Run(ctx, 1); len(r.verdicts) != 1 || r.verdicts[0].Outcome != Accepted {
		t.Errorf("ended with %v, and the verdicts %v", err, r.verdicts)
	}
}
