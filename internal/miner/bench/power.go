package bench

import (
	"context"
	"sync"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

const powerEvery = 250 * time.Millisecond

// meanWatts reads a card until ctx ends, and returns its mean power, or 0 if it
// does not tell. An energy counter is exact, and is preferred to readings of power.
func meanWatts(ctx context.Context, read func() status.Sensors) float64 {
	first, began := read(), time.Now()
	last := first
	var sum, readings float64
	for ctx.Err() == nil {
		sleep(ctx, powerEvery)
		if last = read(); last.Watts != nil {
			sum, readings = sum+*last.Watts, readings+1
		}
	}
	if first.Joules != nil && last.Joules != nil && *last.Joules > *first.Joules {
		return (*last.Joules - *first.Joules) / time.Since(began).Seconds()
	}
	return sum / max(readings, 1)
}

// runFor lets the measurement's time pass, and returns each device's mean power.
func (b benchmark) runFor(ctx context.Context) []float64 {
	ctx, cancel := context.WithTimeout(ctx, b.Duration)
	defer cancel()
	watts := make([]float64, len(b.Devices))
	var meters sync.WaitGroup
	for i, device := range b.Devices {
		if pci := device.Info().PCI; pci != "" && b.Sensors != nil {
			meters.Go(func() { watts[i] = meanWatts(ctx, func() status.Sensors { return b.Sensors(pci) }) })
		}
	}
	<-ctx.Done()
	meters.Wait()
	return watts
}
