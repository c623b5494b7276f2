package memory

import (
	"testing"
	"testing/fstest"
)

func TestAvailable(t *testing.T) {
	const (
		v2 = "sys/fs/cgroup/"
		v1 = "sys/fs/cgroup/memory/"
		in = "proc/self/cgroup"
	)
	for name, test := range map[string]struct {
		files map[string]string
		want  uint64
	}{
		"no control groups": {nil, 8192},
		"no limit":          {map[string]string{in: "0::/\n", v2 + "memory.max": "max\n", v2 + "memory.current": "700\n"}, 8192},
		"a loose limit":     {map[string]string{in: "0::/\n", v2 + "memory.max": "99000\n", v2 + "memory.current": "700\n"}, 8192},
		"a container":       {map[string]string{in: "0::/\n", v2 + "memory.max": "1000\n", v2 + "memory.current": "700\n"}, 300},
		"over a soft limit": {map[string]string{in: "0::/\n", v2 + "memory.high": "600\n", v2 + "memory.current": "700\n"}, 0},
		"idle page cache": {map[string]string{
			in: "0::/\n", v2 + "memory.max": "1000\n", v2 + "memory.current": "700\n", v2 + "memory.stat": "active_file 50\ninactive_file 200\n",
		}, 500},
		"a tighter parent": {map[string]string{
			in:                                "0::/rig.slice/lode\n",
			v2 + "rig.slice/lode/memory.max":  "5000\n",
			v2 + "rig.slice/memory.max":       "6000\n",
			v2 + "rig.slice/memory.current":   "4000\n",
			v2 + "other.slice/one/memory.max": "1\n",
		}, 2000},
		"version 1, seen from inside": {map[string]string{
			in: "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n", v1 + "memory.limit_in_bytes": "1000\n", v1 + "memory.usage_in_bytes": "700\n",
			v1 + "memory.stat": "inactive_file 1\ntotal_inactive_file 100\n",
		}, 400},
		"version 1, no limit": {map[string]string{in: "4:memory:/\n", v1 + "memory.limit_in_bytes": "9223372036854771712\n"}, 8192},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemFree:  2 kB\nMemAvailable:       8 kB\n")}}
		for file, text := range test.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got, err := available(root); got != test.want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", name, got, err, test.want)
		}
	}
	if got, err := available(fstest.MapFS{}); err == nil {
		t.Errorf("with no /proc: got %d, want an error", got)
	}
}

func TestMapRefusesWhatCannotBe(t *testing.T) {
	if _, _, err := Map[[1 << 20]byte](1 << 40); err == nil {
		t.Error("mapped an exbibyte")
	}
}
