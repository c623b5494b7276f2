//go:build interop && linux

package e2e

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/lodeminer/lode/internal/source/failover"
	"github.com/lodeminer/lode/internal/status"
)

// These are the soak's faults that are not a pool's.

// freeze outlasts every timeout. The relay holds back the pool's answers for a
// moment first, so that the miner stops with shares pending.
func freeze(r *soakRig, c *relayConn, _ *rand.Rand) {
	c.writing.Lock()
	time.Sleep(100 * time.Millisecond)
	r.miner.Signal(syscall.SIGSTOP)
	time.Sleep(100 * time.Millisecond)
	c.writing.Unlock()
	time.Sleep(failover.DefaultResponseTimeout + time.Second)
	r.miner.Signal(syscall.SIGCONT)
}

func hangUpSignal(r *soakRig, _ *relayConn, _ *rand.Rand) { r.miner.Signal(syscall.SIGHUP) }

// soakDescriptors is the miner's limit on open files, which idle clients outnumber.
const soakDescriptors = 128

func idleClients(r *soakRig, _ *relayConn, _ *rand.Rand) {
	var clients []net.Conn
	for range 2 * soakDescriptors {
		clients = append(clients, dial(r.t, r.miner.Addr, keepAlive))
	}
	wantHealthy(r.t, r.miner)
	r.awaitMining(nil)
	for _, client := range clients {
		client.Close()
	}
}

func blockOutput(r *soakRig, c *relayConn, _ *rand.Rand) {
	unblock := r.stdout.block()
	defer unblock()
	r.miner.Until("a problem with the log", func() bool {
		c.inject(notice("client.show_message", `"`+time.Now().String()+`"`)) // something to write
		time.Sleep(time.Second / 2)
		return r.miner.Metrics().Sum("lode_problems", `code="`+string(status.LogFailed)+`"`) > 0
	})
	r.awaitMining(nil)
}

// A blockablePipe is a standard output whose reader can be made to stop.
type blockablePipe struct {
	reader, writer *os.File
	reading        sync.Mutex
	running        sync.WaitGroup
}

func newBlockablePipe(t *testing.T) *blockablePipe {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	p := &blockablePipe{reader: reader, writer: writer}
	t.Cleanup(func() {
		reader.Close()
		writer.Close()
		p.running.Wait()
	})
	return p
}

// attach puts the pipe before a command's standard output.
func (p *blockablePipe) attach(cmd *exec.Cmd) {
	out := cmd.Stdout
	cmd.Stdout = p.writer
	p.running.Go(func() { p.copyLines(out) })
}

func (p *blockablePipe) copyLines(out io.Writer) {
	for lines := bufio.NewReader(p.reader); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		p.reading.Lock()
		if len(line) > 1 { // block's are empty
			_, _ = out.Write(line) // it is a buffer
		}
		p.reading.Unlock()
	}
}

// block stops the reader, and fills the pipe with empty lines.
func (p *blockablePipe) block() (unblock func()) {
	const moreThanItHolds = 256 << 10
	p.reading.Lock()
	p.running.Go(func() { _, _ = p.writer.Write(bytes.Repeat([]byte("\n"), moreThanItHolds)) })
	return p.reading.Unlock
}
