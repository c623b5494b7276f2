// Package systemd tells a service manager how the process is doing, by the
// protocol of sd_notify(3).
package systemd

import (
	"context"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

// statusInterval is how often the status line is renewed without a watchdog.
const statusInterval = 10 * time.Second

// Notify reports that the service is ready. Until ctx ends it renews the status
// line and the watchdog's keep-alive, and then reports that it is stopping.
// If the status function blocks, no keep-alive is sent, so that systemd
// restarts a miner that has deadlocked.
//
// Outside systemd it returns nil at once.
func Notify(ctx context.Context, status func() string) error {
	path := os.Getenv("NOTIFY_SOCKET")
	if path == "" {
		return nil
	}
	if err := send(path, "READY=1"); err != nil {
		return fmt.Errorf("cannot reach systemd: %w", err)
	}
	interval, alive := statusInterval, ""
	if timeout := watchdogTimeout(); timeout > 0 {
		interval, alive = min(interval, timeout/3), "WATCHDOG=1\n"
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		// A message can be lost while systemd restarts itself; the next will do.
		_ = send(path, alive+"STATUS="+strings.ReplaceAll(status(), "\n", " "))
		select {
		case <-ticker.C:
		case <-ctx.Done():
			_ = send(path, "STOPPING=1")
			return nil
		}
	}
}

func send(path, message string) error {
	conn, err := net.Dial("unixgram", path)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetWriteDeadline(time.Now().Add(time.Second / 2)); err != nil {
		return err
	}
	_, err = conn.Write([]byte(message))
	return err
}

// watchdogTimeout returns 0 unless the watchdog is on and is this process's.
func watchdogTimeout() time.Duration {
	if pid := os.Getenv("WATCHDOG_PID"); pid != "" && pid != strconv.Itoa(os.Getpid()) {
		return 0
	}
	microseconds, _ := strconv.ParseInt(os.Getenv("WATCHDOG_USEC"), 10, 64)
	return time.Duration(microseconds) * time.Microsecond
}
