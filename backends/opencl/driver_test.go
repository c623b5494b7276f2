package opencl

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/lodeminer/lode/backends"
	"github.com/lodeminer/lode/internal/device/gpu"
	"github.com/lodeminer/lode/internal/rig/selftest"
	"github.com/lodeminer/lode/internal/rig/selftest/enginetest"
	"github.com/lodeminer/lode/kernels"
	"github.com/lodeminer/lode/kernels/ethash"
)

// interpose returns a device whose calls the test may replace in cl. The real
// ones are put back when it ends.
func interpose(t *testing.T) *gpu.Card {
	card, calls := testDevice(t), cl
	t.Cleanup(func() { cl = calls })
	return card
}

// PoCL's memory is always consistent, so this checks the calls against the specification.
func TestEveryCommandEndsAtASynchronizationPoint(t *testing.T) {
	card, calls := interpose(t), cl
	var waited event
	commands := 0
	cl.waitForEvents = func(count uint32, e *event) status {
		const executionStatus query = 0x11d3
		state := status(1)
		if calls.getEventInfo(*e, executionStatus, unsafe.Sizeof(state), &state, nil); state != success {
			t.Error("waited for a command that was still running, which spins a core")
		}
		waited = *e
		return calls.waitForEvents(count, e)
	}
	cl.releaseEvent = func(e event) status {
		if commands++; e != waited {
			t.Error("a command was taken to be complete without a wait")
		}
		waited = 0
		return calls.releaseEvent(e)
	}
	if err := selftest.Prove(t.Context(), ethash.Ethash, enginetest.Open(t, ethash.Ethash, card, backends.Options{})); err != nil || commands == 0 {
		t.Errorf("got %v after %d commands", err, commands)
	}
}

func TestAFailedLaunchHasAClassAndLeavesNothingQueued(t *testing.T) {
	card, calls := interpose(t), cl
	engine := enginetest.Open(t, ethash.Ethash, card, backends.Options{})
	for s, want := range map[status]error{-4: backends.ErrBusy, -2: backends.ErrBusy, -9999: backends.ErrSticky, -54: backends.ErrUnfit, -5: nil, -6: nil} {
		var queued queue // where the job is still being written
		cl.enqueueNDRangeKernel = func(q queue, _ entry, _ uint32, _, _, _ *uintptr, _ uint32, _, _ *event) status {
			queued = q
			return s
		}
		cl.finish = func(q queue) status {
			queued -= q
			return calls.finish(q)
		}
		err := selftest.Prove(t.Context(), ethash.Ethash, engine)
		if backends.Cure(err) == "" || queued != 0 {
			t.Errorf("status %d: %v has no cure, or its queue was not finished", s, err)
		}
		for _, class := range []error{backends.ErrBusy, backends.ErrSticky, backends.ErrDriver, backends.ErrUnfit} {
			if errors.Is(err, class) != errors.Is(want, class) {
				t.Errorf("status %d: got %v, want the class %v", s, err, want)
			}
		}
	}
}

func TestADeviceThatFailsAQueryIsStillListed(t *testing.T) {
	healthy, calls := interpose(t), cl
	if healthy.About.Driver == "" {
		t.Error("the driver has no version")
	}
	cl.getDeviceInfo = func(device, query, uintptr, unsafe.Pointer, *uintptr) status { return -5 }
	sick := testDevice(t)
	if _, err := sick.Open(ethash.Ethash, backends.Options{}); !errors.Is(err, backends.ErrDriver) || !sick.About.GPU || sick.Kernels(ethash.Ethash) != nil {
		t.Errorf("%+v gives %v", sick.About, err)
	}
	cl = calls
	enginetest.Open(t, ethash.Ethash, sick, backends.Options{})
}

func TestAMDsFreeMemoryIsChecked(t *testing.T) {
	card, calls := interpose(t), cl
	cl.getDeviceInfo = func(d device, q query, room uintptr, value unsafe.Pointer, size *uintptr) status {
		if q != amdFreeMemory {
			return calls.getDeviceInfo(d, q, room, value, size)
		}
		*(*uintptr)(value) = 1000 // KiB
		return success
	}
	engine := enginetest.Open(t, ethash.Ethash, card, backends.Options{})
	if _, err := card.NewTable(ethash.Ethash, kernels.Layout{Items: 1 << 20 / 64, ItemWords: 16}, 0, backends.Options{}); !errors.Is(err, backends.ErrBusy) {
		t.Errorf("1 MiB gave %v", err)
	}
	if err := selftest.Prove(t.Context(), ethash.Ethash, engine); err != nil {
		t.Error(err)
	}
}

func TestCloseReleasesEveryBuffer(t *testing.T) {
	card, calls := interpose(t), cl
	buffers := 0
	cl.createBuffer = func(c context, flags uint64, size uintptr, host *uint32, s *status) gpu.Buffer {
		buffers++
		return calls.createBuffer(c, flags, size, host, s)
	}
	cl.releaseMemObject = func(buffer gpu.Buffer) status {
		buffers--
		return calls.releaseMemObject(buffer)
	}
	engine, err := selftest.Open(t.Context(), card, ethash.Ethash, backends.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(selftest.Prove(t.Context(), ethash.Ethash, engine), engine.Close()); err != nil || buffers != 0 {
		t.Errorf("got %v, with %d buffers left", err, buffers)
	}
}
