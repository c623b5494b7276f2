package sensors

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/lodeminer/lode/internal/status"
)

// An hwmon is a card's hardware monitor in Linux's sysfs: a folder in which each
// file holds one number. The names are those of the amdgpu driver.
type hwmon struct {
	files  fs.FS
	card   string // the PCI device's folder
	folder string // the monitor's, within it
}

// The files' units, as so many to the base unit.
const (
	perCelsius = 1e3
	perWatt    = 1e6
	fullPWM    = 255
)

// findHwmon looks afresh each time, since the folder's number changes when the
// driver is loaded again.
func findHwmon(pciDevices fs.FS, pci string) (hwmon, bool) {
	folders, _ := fs.Glob(pciDevices, path.Join(pci, "hwmon", "hwmon*"))
	if len(folders) == 0 {
		return hwmon{}, false
	}
	return hwmon{pciDevices, pci, folders[0]}, true
}

func (h hwmon) read() status.Sensors {
	return status.Sensors{
		Celsius:       h.celsius("temp1_input"),
		MemoryCelsius: h.memoryCelsius(),
		Watts:         cmp.Or(h.number(h.folder, "power1_average", perWatt), h.number(h.folder, "power1_input", perWatt)),
		WattsLimit:    h.number(h.folder, "power1_cap", perWatt),
		Fan:           h.number(h.folder, "pwm1", fullPWM),
		CoreHertz:     h.number(h.folder, "freq1_input", 1),
		MemoryHertz:   h.number(h.folder, "freq2_input", 1),
		MemoryUsed:    h.number(h.card, "mem_info_vram_used", 1),
		MemoryTotal:   h.number(h.card, "mem_info_vram_total", 1),
	}
}

// memoryCelsius reads the third temperature only if it is labelled as the
// memory's, since other drivers number their sensors differently.
func (h hwmon) memoryCelsius() *float64 {
	if h.text(h.folder, "temp3_label") != "mem" {
		return nil
	}
	return h.celsius("temp3_input")
}

// celsius takes a reading of zero for a sensor that the card lacks.
func (h hwmon) celsius(name string) *float64 {
	if celsius := h.number(h.folder, name, perCelsius); celsius != nil && *celsius != 0 {
		return celsius
	}
	return nil
}

// number returns nil for a file that is absent, or that the driver refuses to
// read, as it does while a card is asleep or being reset.
func (h hwmon) number(folder, name string, perUnit float64) *float64 {
	n, err := strconv.ParseInt(h.text(folder, name), 10, 64)
	if err != nil {
		return nil
	}
	return new(float64(n) / perUnit)
}

func (h hwmon) text(folder, name string) string {
	text, _ := fs.ReadFile(h.files, path.Join(folder, name))
	return strings.TrimSpace(string(text))
}
