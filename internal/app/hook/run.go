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
)

func (c *call) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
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
