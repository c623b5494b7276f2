package sensors

import (
	"context"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// MaxAge is how long a reading stands for its card.
const MaxAge = 10 * time.Second

// Poll sends a card's readings, with a pause between them, until ctx ends. A
// driver's call can hang and cannot be interrupted, so the channel may fall
// silent at any time, and is never closed. A call that takes MaxAge or longer
// is passed over, since its readings may be that old.
func Poll(ctx context.Context, read func(pci string) status.Sensors, pci string, pause time.Duration) <-chan status.Sensors {
	readings := make(chan status.Sensors)
	go func() {
		for ctx.Err() == nil {
			began := time.Now()
			if reading := read(pci); time.Since(began) < MaxAge {
				select {
				case readings <- reading:
				case <-ctx.Done():
				}
			}
			select {
			case <-time.After(pause):
			case <-ctx.Done():
			}
		}
	}()
	return readings
}

// oneCallPerCard gives no readings of a card while an earlier call for that card
// has not returned. A hung driver then holds one thread for each card, however
// many polls come and go.
func oneCallPerCard(read func(pci string) status.Sensors) func(pci string) status.Sensors {
	var reading sync.Map
	return func(pci string) status.Sensors {
		if _, busy := reading.LoadOrStore(pci, true); busy {
			return status.Sensors{}
		}
		defer reading.Delete(pci)
		return read(pci)
	}
}
