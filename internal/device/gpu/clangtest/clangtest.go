// Package clangtest lets tests put GPU source through clang, which needs no card.
package clangtest

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/testenv"
)

// OpenCL compiles source as OpenCL C 1.2, and returns what clang prints. The
// error holds its diagnostics.
func OpenCL(t testing.TB, source string, flags ...string) (string, error) {
	t.Helper()
	path := testenv.Program(t, "clang-16")
	// A runtime would define both macros.
	common := []string{"-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-DCAPABILITY=0", "-"}
	clang := exec.CommandContext(t.Context(), path, append(common, flags...)...)
	var diagnostics strings.Builder
	clang.Stdin, clang.Stderr = strings.NewReader(source), &diagnostics
	output, err := clang.Output()
	if err != nil {
		return "", fmt.Errorf("clang: %w\n%s", err, &diagnostics)
	}
	return string(output), nil
}

// Assert returns an error that quotes each of the conditions that is false at the
// end of source. They are constant expressions in C, and may use offsetof.
func Assert(t testing.TB, source string, conditions ...string) error {
	t.Helper()
	var asserts strings.Builder
	for _, condition := range conditions {
		fmt.Fprintf(&asserts, "_Static_assert(%s, %[1]q);\n", condition)
	}
	_, err := OpenCL(t, source+"\n#define offsetof __builtin_offsetof\n"+asserts.String(), "-target", "spir64", "-fsyntax-only")
	return err
}
