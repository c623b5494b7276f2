// Package sensors reads a card's temperature, power, fan and clocks, whoever
// made it. It changes nothing on the card.
package sensors

import (
	"io/fs"
	"os"

	"github.com/lodeminer/lode/internal/device/nvml"
	"github.com/lodeminer/lode/internal/status"
)

// Reader returns a function that reads the card at a PCI address, such as
// "0000:0a:00.0": through NVML if it is NVIDIA's, and otherwise from Linux's
// hwmon files. The function takes as long as the driver does, so call it through
// [Poll]. It is safe for concurrent use.
func Reader() func(pci string) status.Sensors {
	return reader(os.DirFS("/sys/bus/pci/devices"), nvml.Sensors())
}

const nvidiaVendor = "0x10de"

func reader(pciDevices fs.FS, nvidia func(pci string) status.Sensors) func(pci string) status.Sensors {
	return oneCallPerCard(func(pci string) status.Sensors {
		monitor, found := findHwmon(pciDevices, pci)
		// Other makers' cards stay clear of NVML, which can hang for every caller.
		if !found || monitor.text(monitor.card, "vendor") == nvidiaVendor {
			if sensors := nvidia(pci); !found || sensors.Celsius != nil {
				return sensors
			}
		}
		return monitor.read()
	})
}
