package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/lodeminer/lode/internal/status/logs"
)

const (
	// maxOutput is how many of a program's last bytes are quoted when it fails.
	maxOutput = 500
	// outputWait is how long a program's children may keep its output open after it exits.
	outputWait = 200 * time.Millisecond
	// killWait is how long a program has to end once it is killed.
	killWait = time.Second
	// maxAbandoned is how many programs may outlive their kill before no more are started.
	maxAbandoned = 64
)

// runOrAbandon runs a call within its timeout. A program that is stuck in the driver
// of a hung card cannot be killed, so it is abandoned: the next event may be the one
// that reboots the rig.
func (h *Hook) runOrAbandon(c *call) error {
	if n := h.abandoned.Load(); n >= maxAbandoned {
		return fmt.Errorf("%s was not started, since %d earlier runs could not be killed", c.program, n)
	}
	ctx, cancel := context.WithTimeout(h.ctx, c.timeout)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- h.run(ctx, c) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(killWait):
	}
	h.abandoned.Add(1)
	go func() {
		<-ended
		h.abandoned.Add(-1)
	}()
	return fmt.Errorf("%s, or a command that it started, could not be killed and is left running", c.program)
}

// runProgram kills the program and its children when ctx ends, and then returns
// only once they have all closed their output. A script dies at once, so nothing
// else shows that a command of its own is stuck.
func runProgram(ctx context.Context, c *call) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	var output tail
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_, _ = io.Copy(&output, reader)
	}()

	cmd := exec.CommandContext(ctx, c.program)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.event.environment(), writer, writer
	killChildrenToo(cmd)
	cmd.WaitDelay = outputWait // should that kill fail, exec then kills the program alone
	err = cmd.Run()
	writer.Close()

	switch {
	case err == nil || ctx.Err() == nil: // it ended by itself
		time.AfterFunc(outputWait, func() { reader.Close() })
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("it was killed after %v", c.timeout)
	default:
		err = errors.New("it was killed as lode stopped")
	}
	<-closed
	if err != nil {
		return fmt.Errorf("%s: %w; it said %q", c.program, err, strings.TrimSpace(string(output)))
	}
	return nil
}

// environment is the process's with the event's facts. It leaves out lode's own
// settings, which may hold passwords, and systemd's socket, which is for lode alone.
func (e event) environment() []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		variable = strings.ToUpper(variable)
		return strings.HasPrefix(variable, "LODE_") || strings.HasPrefix(variable, "HOOK_") || strings.HasPrefix(variable, "NOTIFY_SOCKET=")
	})
	variables = append(variables, "HOOK_EVENT="+e.name, "HOOK_ALGORITHM="+e.algorithm)
	for key, value := range e.facts {
		variables = append(variables, "HOOK_"+key+"="+logs.Escape(value))
	}
	return variables
}

// A tail is the last maxOutput bytes that were written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	all := append(*t, data...)
	*t = all[max(len(all)-maxOutput, 0):]
	return len(data), nil
}
