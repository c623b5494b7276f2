package kerneltest

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/internal/device/gpu/clangtest"
	"github.com/lodeminer/lode/kernels"
)

// Job checks that each of an algorithm's GPU kernels declares a struct Job with
// the fields of the Go struct, at the same offsets and of the same sizes.
func Job[GoJob any](t *testing.T, spec *kernels.Spec) {
	t.Helper()
	known := spec.Known()
	for _, kernel := range spec.GPU {
		if err := compareJobs(t, reflect.TypeFor[GoJob](), kernel); err != nil {
			t.Errorf("%s: %v", kernel.Name, err)
		}
		words := kernel.Constants(kernels.Puzzle{Message: known.Message, Dataset: known.Dataset})
		if size := reflect.TypeFor[GoJob]().Size(); 4*uintptr(len(words)) != size {
			t.Errorf("%s: Constants gives %d words for a struct of %d bytes", kernel.Name, len(words), size)
		}
	}
}

func compareJobs(t *testing.T, goJob reflect.Type, kernel kernels.GPUKernel) error {
	source, err := gpu.Source(gpu.InPeriod(kernel, 0))
	if err != nil {
		return err
	}
	size := fmt.Sprintf("sizeof(Job) == sizeof(Launch) + %d", goJob.Size())
	return clangtest.Assert(t, source, append(fieldConditions(goJob, "", 0), size)...)
}

var capital = regexp.MustCompile("[A-Z]")

// fieldConditions states in C where the fields of a struct are, if the struct is
// at a path and an offset in the job.
func fieldConditions(goStruct reflect.Type, path string, offset uintptr) (conditions []string) {
	for field := range goStruct.Fields() {
		name := path + strings.ToLower(capital.ReplaceAllString(field.Name, "_$0"))
		conditions = append(conditions,
			fmt.Sprintf("offsetof(Job, %s) == sizeof(Launch) + %d", name, offset+field.Offset),
			fmt.Sprintf("sizeof(((Job *)0)->%s) == %d", name, field.Type.Size()))
		if field.Type.Kind() == reflect.Struct {
			conditions = append(conditions, fieldConditions(field.Type, name+".", offset+field.Offset)...)
		}
	}
	return conditions
}
