package sensors

import (
	"context"
	"encoding/json"
	"io/fs"
	"reflect"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/lodeminer/lode/internal/status"
)

// sysfs is a made-up /sys/bus/pci/devices. As in the real one, the first card's
// entry is a link.
func sysfs() fs.FS {
	files := fstest.MapFS{"0000:03:00.0": {Mode: fs.ModeSymlink, Data: []byte("bridge/navi")}}
	for name, text := range map[string]string{
		"bridge/navi/mem_info_vram_used":          "1073741824",
		"bridge/navi/mem_info_vram_total":         "8589934592",
		"bridge/navi/hwmon/hwmon4/temp1_input":    "61500",
		"bridge/navi/hwmon/hwmon4/temp2_input":    "70000",
		"bridge/navi/hwmon/hwmon4/temp3_input":    "88000",
		"bridge/navi/hwmon/hwmon4/temp3_label":    "mem",
		"bridge/navi/hwmon/hwmon4/power1_average": "120500000",
		"bridge/navi/hwmon/hwmon4/power1_cap":     "150000000",
		"bridge/navi/hwmon/hwmon4/power1_input":   "140000000",
		"bridge/navi/hwmon/hwmon4/pwm1":           "51",
		"bridge/navi/hwmon/hwmon4/freq1_input":    "1300000000",
		"bridge/navi/hwmon/hwmon4/freq2_input":    "875000000",

		"0000:04:00.0/hwmon/hwmon0/temp1_input":  "40000",
		"0000:04:00.0/hwmon/hwmon0/temp3_input":  "55000",
		"0000:04:00.0/hwmon/hwmon0/temp3_label":  "junction",
		"0000:04:00.0/hwmon/hwmon0/power1_input": "9000000",
		"0000:04:00.0/hwmon/hwmon0/pwm1":         "0",

		"0000:05:00.0/hwmon/hwmon1/temp1_input":    "",
		"0000:05:00.0/hwmon/hwmon1/temp3_input":    "0",
		"0000:05:00.0/hwmon/hwmon1/temp3_label":    "mem",
		"0000:05:00.0/hwmon/hwmon1/power1_average": "NaN",

		"0000:0a:00.0/vendor":                   nvidiaVendor,
		"0000:0a:00.0/hwmon/hwmon2/temp1_input": "1000",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return files
}

func TestEachCardIsReadWhereItHasSensors(t *testing.T) {
	nvidia := map[string]status.Sensors{
		"0000:0a:00.0": {Celsius: new(70.0)},
		"0000:0b:00.0": {Watts: new(200.0)},
	}
	read := reader(sysfs(), func(pci string) status.Sensors { return nvidia[pci] })
	for _, test := range []struct {
		name, pci string
		want      status.Sensors
	}{
		{"every sensor", "0000:03:00.0", status.Sensors{
			Celsius: new(61.5), MemoryCelsius: new(88.0), Watts: new(120.5), WattsLimit: new(150.0), Fan: new(0.2), CoreHertz: new(1300e6),
			MemoryHertz: new(875e6), MemoryUsed: new(float64(1 << 30)), MemoryTotal: new(float64(8 << 30)),
		}},
		{"no average power, and a fan at rest", "0000:04:00.0", status.Sensors{Celsius: new(40.0), Watts: new(9.0), Fan: new(0.0)}},
		{"files with no reading", "0000:05:00.0", status.Sensors{}},
		{"NVML comes first", "0000:0a:00.0", nvidia["0000:0a:00.0"]},
		{"NVML with no temperature", "0000:0b:00.0", nvidia["0000:0b:00.0"]},
		{"no such card", "0000:06:00.0", status.Sensors{}},
		{"no address", "", status.Sensors{}},
	} {
		if got := read(test.pci); !reflect.DeepEqual(got, test.want) {
			gotText, _ := json.Marshal(got)
			wantText, _ := json.Marshal(test.want)
			t.Errorf("%s:\n got %s\nwant %s", test.name, gotText, wantText)
		}
	}
}

func TestAHungDriverHoldsOneCallAndNoOtherMakersCard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		released := make(chan struct{})
		read := reader(sysfs(), func(string) status.Sensors {
			calls.Add(1)
			<-released
			return status.Sensors{Celsius: new(70.0)}
		})
		for range 5 { // Each reload may start a new poll.
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			Poll(ctx, read, "0000:0a:00.0", time.Second)
			<-ctx.Done()
			cancel()
		}
		if radeon := read("0000:03:00.0"); radeon.Celsius == nil || calls.Load() != 1 {
			t.Errorf("%d calls hang, and the other card reads %+v", calls.Load(), radeon)
		}
		close(released)
		synctest.Wait()
		if read("0000:0a:00.0").Celsius == nil {
			t.Error("the card is not read once its driver answers")
		}
	})
}
