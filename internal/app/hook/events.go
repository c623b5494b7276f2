package hook

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/status"
)

// The queues that are not a device's.
const (
	algorithmQueue = "algorithm"
	problemQueue   = "problems"
)

// An event is what the program is told. Each fact becomes the variable HOOK_ and its key.
type event struct {
	name, algorithm string
	facts           map[string]string
}

// AlgorithmStarts waits for the program, so that it can set clocks first. The
// event keeps its place among those of its devices, since they may set clocks too.
func (h *Hook) AlgorithmStarts(ctx context.Context, algorithm string, devices []backends.Info) {
	h.post(algorithmQueue, event{"algorithm_start", algorithm, deviceFacts(devices...)}, deviceIDs(devices)...).await(ctx)
}

// DatasetBegins waits for the program too, but the function that it returns does not.
func (h *Hook) DatasetBegins(ctx context.Context, algorithm string, device backends.Info, epoch int) (ended func(error)) {
	post := func(name, result string) *call {
		facts := deviceFacts(device)
		facts["EPOCH"], facts["RESULT"] = strconv.Itoa(epoch), result
		return h.post(device.ID, event{name, algorithm, facts})
	}
	post("dag_begin", "").await(ctx)
	return func(err error) {
		switch {
		case err == nil:
			post("dag_end", "done")
		case errors.Is(err, context.Canceled):
			post("dag_end", "cancelled")
		default:
			post("dag_end", "failed")
		}
	}
}

// deviceFacts leaves out of PCI the devices that have no address.
func deviceFacts(devices ...backends.Info) map[string]string {
	var addresses []string
	for _, device := range devices {
		if device.PCI != "" {
			addresses = append(addresses, device.PCI)
		}
	}
	return map[string]string{"DEVICES": strings.Join(deviceIDs(devices), " "), "PCI": strings.Join(addresses, " ")}
}

func deviceIDs(devices []backends.Info) (ids []string) {
	for _, device := range devices {
		ids = append(ids, device.ID)
	}
	return ids
}

// ProblemBegins does not wait.
func (h *Hook) ProblemBegins(algorithm string, problem status.Problem) {
	h.post(problemQueue, problemEvent("problem_begin", algorithm, problem))
}

// ProblemEnds does not wait.
func (h *Hook) ProblemEnds(algorithm string, problem status.Problem) {
	h.post(problemQueue, problemEvent("problem_end", algorithm, problem))
}

func problemEvent(name, algorithm string, p status.Problem) event {
	return event{name, algorithm, map[string]string{
		"CODE": string(p.Code), "KIND": string(p.Subject.Kind), "SUBJECT": p.Subject.Name,
		"IMPACT": p.Impact.String(), "TEXT": p.Text, "CURE": p.Cure,
	}}
}
