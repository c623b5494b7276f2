package gpu

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lodeminer/lode/kernels"
)

func TestSourceKeepsLineNumbers(t *testing.T) {
	files := fstest.MapFS{"gpu/a.cu": {Data: []byte("one\n#include \"b.h\"\nthree")}, "gpu/b.h": {Data: []byte("inner")}}
	got, err := Source(kernels.GPUKernel{Files: files, Source: "gpu/a.cu", Threads: 64, Defines: map[string]int64{"X": -1}})
	want := "#define THREADS 64\n#define X -1\n#line 1 \"a.cu\"\none\n#line 1 \"b.h\"\ninner\n#line 3 \"a.cu\"\nthree\n"
	if err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
