package cuda

import (
	"strings"
	"testing"

	"github.com/lodeminer/lode/internal/device/gpu/gputest"
)

func TestCards(t *testing.T) {
	cards, err := Backend.Devices()
	if err != nil {
		if !strings.Contains(err.Error(), "install NVIDIA's driver") {
			t.Errorf("the error names no cure: %v", err)
		}
		t.Skip(err)
	}
	for _, card := range cards {
		t.Run(card.Info().ID, func(t *testing.T) { gputest.Run(t, card) })
	}
}
