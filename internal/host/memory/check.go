package memory

import "fmt"

// margin covers Go's heap, which grows by whole arenas of 64 MiB.
const margin = 64 << 20

// Check says why the process cannot have so many more bytes, if it cannot. Call
// it before a large allocation: Go ends the process when one fails.
func Check(bytes uint64) error {
	available, err := Available()
	if err != nil {
		return nil // where nothing is known, the allocation is worth trying
	}
	if available < bytes {
		return fmt.Errorf("%d MiB of memory is needed, but only %d MiB is available", bytes>>20, available>>20)
	}
	// A trial mapping meets the other limits: ulimit -v and -d, and strict overcommit.
	_, free, err := Map[byte](int(bytes + margin))
	if err != nil {
		return fmt.Errorf("%d MiB of memory is needed, but the system refuses it (%w): see ulimit -v", bytes>>20, err)
	}
	free()
	return nil
}
