package autotune

import (
	"testing"
	"testing/fstest"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/rig/fake"
	"github.com/lodeminer/lode/kernels"
)

type card struct {
	*fake.Device
	info backends.Info
}

func (c card) Info() backends.Info { return c.info }

func TestChoiceHoldsForOneModelDriverAndSetOfKernels(t *testing.T) {
	spec := func(name, ptx, header string, threads int) *kernels.Spec {
		files := fstest.MapFS{
			"gpu/fake.ptx": {Data: []byte(ptx)}, "gpu/fake.cu": {Data: []byte(`#include "fake.h"`)}, "gpu/fake.h": {Data: []byte(header)},
		}
		return &kernels.Spec{Name: name, GPU: []kernels.GPUKernel{{Name: "fake", Files: files, Source: "gpu/fake.cu", Threads: threads}}}
	}
	timed, cache := backends.Info{Backend: "cuda", ID: "cuda0", Model: "CMP 90HX", Driver: "12.2"}, Cache{Dir: t.TempDir()}
	if err := cache.Store(spec("keccak", "add", "a + b", 128), timed, "fake", nil); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		differs string
		spec    *kernels.Spec
		change  func(*backends.Info)
		want    string
	}{
		{"slot", spec("keccak", "add", "a + b", 128), func(i *backends.Info) { i.ID, i.PCI = "cuda7", "0000:0a:00.0" }, "fake"},
		{"model", spec("keccak", "add", "a + b", 128), func(i *backends.Info) { i.Model = "RTX 3080" }, ""},
		{"driver", spec("keccak", "add", "a + b", 128), func(i *backends.Info) { i.Driver = "12.4" }, ""},
		{"backend", spec("keccak", "add", "a + b", 128), func(i *backends.Info) { i.Backend = "opencl" }, ""},
		{"algorithm", spec("deti", "add", "a + b", 128), func(*backends.Info) {}, ""},
		{"PTX", spec("keccak", "mad", "a + b", 128), func(*backends.Info) {}, ""},
		{"header", spec("keccak", "add", "b + a", 128), func(*backends.Info) {}, ""},
		{"block size", spec("keccak", "add", "a + b", 256), func(*backends.Info) {}, ""},
	} {
		info := timed
		test.change(&info)
		if got := cache.Lookup(test.spec, card{new(fake.Device), info}); got != test.want {
			t.Errorf("with another %s, got %q", test.differs, got)
		}
	}
}
