package kerneltest

import (
	"reflect"
	"testing"
	"testing/fstest"

	"github.com/lodeminer/lode/kernels"
)

//nolint:unused // reflection reads the types
func TestOnlyAJobWithTheSameLayoutPasses(t *testing.T) {
	type pair struct{ low, high uint32 }
	type job struct {
		firstRow [2]uint32
		limits   pair
	}
	const matching = "u32 first_row[2]; struct { u32 low, high; } limits;"
	for name, fields := range map[string]string{
		"matching":       matching,
		"swapped":        "struct { u32 low, high; } limits; u32 first_row[2];",
		"swapped inside": "u32 first_row[2]; struct { u32 high, low; } limits;",
		"resized":        "u32 first_row[1], gap; struct { u32 low, high; } limits;",
		"missing":        "u32 first_row[2];",
		"extra":          matching + "u32 extra;",
	} {
		source := "#include <device.h>\ntypedef struct { Launch launch; " + fields + " } Job;"
		kernel := kernels.GPUKernel{Files: fstest.MapFS{"a.cu": {Data: []byte(source)}}, Source: "a.cu", Threads: 32}
		if err := compareJobs(t, reflect.TypeFor[job](), kernel); (err == nil) != (fields == matching) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
