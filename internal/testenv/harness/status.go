package harness

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/lodeminer/lode/internal/status"
)

// A Status is the part of /api/v1/status that tests read.
type Status struct {
	Health struct {
		Problems []struct{ Code, Text, Cure string }
	}
	Pools []struct {
		URL, User, Dialect string
		Active             bool
	}
}

// Status asks the miner for its status.
func (m *Miner) Status() (status Status) {
	m.t.Helper()
	body, err := get("http://" + m.Addr + "/api/v1/status")
	if err == nil {
		err = json.Unmarshal(body, &status)
	}
	if err != nil {
		m.t.Fatal(err)
	}
	return status
}

// AwaitProblem waits for a problem whose text or cure matches a pattern, and
// returns the submatches.
func (m *Miner) AwaitProblem(code status.Code, pattern string) (match []string) {
	m.t.Helper()
	re := regexp.MustCompile(pattern)
	m.Until(fmt.Sprintf("the problem %s, like %s", code, pattern), func() bool {
		for _, problem := range m.Status().Health.Problems {
			if match == nil && problem.Code == string(code) {
				match = re.FindStringSubmatch(problem.Text + " " + problem.Cure)
			}
		}
		return match != nil
	})
	return match
}

// AwaitPool waits until the miner works for a user at the pool with an address.
func (m *Miner) AwaitPool(address, user string) {
	m.t.Helper()
	m.Until(user+" to mine at "+address, func() bool {
		for _, pool := range m.Status().Pools {
			if pool.Active && pool.User == user && strings.HasSuffix(pool.URL, "://"+address) {
				return true
			}
		}
		return false
	})
}
