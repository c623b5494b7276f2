package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
)

// A startLine is an entry of testdata/start-lines.txt.
type startLine struct {
	args, settings, refusal string
	warnings                []string
}

func readStartLines(t *testing.T) (lines []*startLine) {
	t.Helper()
	line := new(startLine)
	for text := range strings.Lines(read(t, "cmd/lode/testdata/start-lines.txt")) {
		text = strings.TrimSpace(text)
		switch mark, rest, _ := strings.Cut(text, " "); mark {
		case "", "#":
		case "=":
			line.settings = rest
		case "~":
			line.warnings = append(line.warnings, rest)
		case "!":
			line.refusal = rest
		default:
			line = &startLine{args: text}
			lines = append(lines, line)
		}
	}
	return lines
}

// digest gives what config check printed, less the defaults, on one line.
func digest(t *testing.T, printed, defaults string) string {
	t.Helper()
	var all, usual map[string]json.RawMessage
	var named struct {
		Algo  string
		Pools []struct {
			URL, User  string
			NoRedirect bool `json:"no-redirect"`
		}
	}
	for _, err := range []error{
		json.Unmarshal([]byte(printed), &all), json.Unmarshal([]byte(printed), &named), json.Unmarshal([]byte(defaults), &usual),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	parts := []string{named.Algo}
	for _, pool := range named.Pools {
		part := strings.TrimSpace(pool.URL + " " + pool.User)
		if pool.NoRedirect {
			part += " no-redirect"
		}
		parts = append(parts, part)
	}
	var others []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if key != "algo" && key != "pools" && !slices.Equal(all[key], usual[key]) {
			others = append(others, fmt.Sprintf("%s=%s", key, strings.Join(strings.Fields(string(all[key])), "")))
		}
	}
	return strings.TrimSuffix(strings.Join(append(parts, strings.Join(others, " ")), " | "), " | ")
}

func TestStartLines(t *testing.T) {
	defaults := lode("config check -a deti").stdout
	for _, line := range readStartLines(t) {
		t.Run(line.args, func(t *testing.T) {
			got := lode("config check " + line.args)
			if line.refusal != "" {
				got.want(t, exitConfig, line.refusal)
				return
			}
			if got.code != exitDone {
				t.Fatal(got.stderr)
			}
			if settings := digest(t, got.stdout, defaults); settings != line.settings {
				t.Errorf("got  %s\nwant %s", settings, line.settings)
			}
			warnings := slices.Collect(strings.Lines(got.stderr))
			if !slices.EqualFunc(warnings, line.warnings, strings.Contains) {
				t.Errorf("warns %q, want %q", warnings, line.warnings)
			}
		})
	}
}

func TestAnOperandIsNeverABorrowedValue(t *testing.T) {
	t.Chdir(t.TempDir())
	lode("vault merge -o1 a.txt").want(t, exitFailed, "a.txt")
	lode("vault verify –a").want(t, exitFailed, "–a")
}

func TestACommandAsksTheHostThatApihostNames(t *testing.T) {
	closed := listener(t)
	_, port, _ := net.SplitHostPort(closed.Addr().String())
	closed.Close()
	lode("status --apihost localhost --apiport "+port).want(t, exitFailed, "no lode answers at localhost:"+port)
}
