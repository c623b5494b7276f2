package hook

import (
	"context"
	"errors"
	"fmt"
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
	// outputWait is how long what it left running may keep its output open.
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
	return fmt.Errorf("%s could not be killed after %v, and is left running", c.program, c.timeout)
}

// runProgram kills the program when ctx ends.
func runProgram(ctx context.Context, c *call) error {
	var output tail
	cmd := exec.CommandContext(ctx, c.program)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.event.environment(), &output, &output, outputWait
	killChildrenToo(cmd)
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%s was killed after %v", c.program, c.timeout)
	default:
		return fmt.Errorf("%s: %w; it said %q", c.program, err, strings.TrimSpace(string(output)))
	}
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
