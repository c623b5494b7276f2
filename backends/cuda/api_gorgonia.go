//go:build gorgonia

package cuda

import (
	"errors"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/lodeminer/lode/internal/device/gpu"
)

type (
	device   = cu.Device
	context  = cu.CUContext
	module   = cu.Module
	function = cu.Function
	stream   = cu.Stream
)

// sharedBytesLimit is the default, since gorgonia has no way to ask for more.
const sharedBytesLimit = sharedBytesByDefault

func countDevices() (int, error) { return cu.NumDevices() }

func getDevice(ordinal int) (device, string, uint64, error) {
	card, err := cu.GetDevice(ordinal)
	if err != nil {
		return card, "", 0, err
	}
	name, nameErr := card.Name()
	memory, memoryErr := card.TotalMem()
	return card, name, uint64(memory), errors.Join(nameErr, memoryErr)
}

func getAttribute(card device, which attribute) (int, error) {
	return card.Attribute(cu.DeviceAttribute(which))
}

func createContext(card device) (context, error) { return card.MakeContext(cu.SchedBlockingSync) }
func setContext(c context) error                 { return cu.SetCurrentContext(c) }
func destroyContext(c context) error             { return c.Destroy() }

func loadModule(ptx, global string) (module, gpu.Buffer, error) {
	m, err := cu.LoadData(ptx)
	if err != nil {
		return m, 0, err
	}
	address, _, err := m.Global(global)
	return m, gpu.Buffer(address), err
}

func getFunction(m module, name string, _ int) (function, error) { return m.Function(name) }

func allocate(bytes uint64) (gpu.Buffer, error) {
	address, err := cu.MemAlloc(int64(bytes))
	if errors.Is(err, cu.OutOfMemory) {
		err = gpu.ErrOutOfMemory
	}
	return gpu.Buffer(address), err
}

func free(address gpu.Buffer) error { return cu.MemFree(cu.DevicePtr(address)) }

func copyToCard(address gpu.Buffer, words []uint32, s stream) error {
	return cu.MemcpyHtoDAsync(cu.DevicePtr(address), unsafe.Pointer(&words[0]), 4*int64(len(words)), s)
}

func copyFromCard(address gpu.Buffer, words []uint32, s stream) error {
	return cu.MemcpyDtoHAsync(unsafe.Pointer(&words[0]), cu.DevicePtr(address), 4*int64(len(words)), s)
}

func createStream() (stream, error) { return cu.MakeStream(cu.NonBlocking) }
func awaitStream(s stream) error    { return s.Synchronize() }

func launchKernel(f function, blocks, threads, sharedBytes int, s stream, arguments []gpu.Buffer) error {
	pointers := make([]unsafe.Pointer, len(arguments))
	for i := range arguments {
		pointers[i] = unsafe.Pointer(&arguments[i])
	}
	return f.Launch(blocks, 1, 1, threads, 1, 1, sharedBytes, s, pointers)
}
