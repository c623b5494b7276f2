// Package testenv gives tests the reference data that lies beside the checkout,
// in ../shared, and one way to skip when something they need is missing.
package testenv

import (
	"encoding/hex"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Thorough is set by make test-kernels, for the cases that make test has no time for.
var Thorough = flag.Bool("thorough", false, "also run the kernels' tests that take minutes")

// Missing skips a test for want of something that CI has, and fails it there.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("LODECI") != "" {
		t.Fatalf("CI must have %s", what)
	}
	t.Skipf("needs %s", what)
}

// Program returns the path of an installed program. It calls [Missing] if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Root returns the top of the checkout: the nearest folder up that has a
// LICENSE. A test binary run elsewhere gets the working directory.
func Root() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "LICENSE")); err == nil {
			return dir
		}
	}
	return start
}

// Path returns where a file or folder of the reference data is.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "../shared/"+name)
	}
	return path
}

// Read returns a file of the reference data.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Vectors decodes the records of vectors/NAME.json, of which there must be some.
func Vectors[Record any](t testing.TB, name string) []Record {
	t.Helper()
	var file struct{ Vectors []Record }
	if err := json.Unmarshal(Read(t, "vectors/"+name+".json"), &file); err != nil {
		t.Fatal(err)
	}
	if len(file.Vectors) == 0 {
		t.Fatalf("vectors/%s.json has no records", name)
	}
	return file.Vectors
}

// Hex is bytes that JSON holds as a hex string.
type Hex []byte

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}
