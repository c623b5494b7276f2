package memory

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A hierarchy is the names that one version of control groups gives its files.
type hierarchy struct {
	controller  string // in /proc/self/cgroup
	mount       string
	limits      []string
	usage       string
	reclaimable string // in memory.stat
}

var hierarchies = []hierarchy{
	{"", "sys/fs/cgroup", []string{"memory.max", "memory.high"}, "memory.current", "inactive_file"},
	{"memory", "sys/fs/cgroup/memory", []string{"memory.limit_in_bytes"}, "memory.usage_in_bytes", "total_inactive_file"},
}

// Available returns how much more this process can use without the machine
// swapping or its container's limit being reached.
func Available() (uint64, error) { return available(os.DirFS("/")) }

// available reads the files of a Linux machine, from its root.
func available(root fs.FS) (uint64, error) {
	kib, ok := number(root, "proc/meminfo", "MemAvailable:")
	if !ok {
		return 0, errors.New("/proc/meminfo does not give MemAvailable")
	}
	room := kib << 10
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, membership, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(membership, ":")
		for _, h := range hierarchies {
			if slices.Contains(strings.Split(controllers, ","), h.controller) {
				room = h.narrow(root, path.Join("/", group), room)
			}
		}
	}
	return room, nil
}

// narrow cuts room down to what a group and those above it have left. Inside a
// container only the topmost may have files, and they are the container's own.
func (h hierarchy) narrow(root fs.FS, group string, room uint64) uint64 {
	dir := path.Join(h.mount, group)
	for _, name := range h.limits {
		if limit, ok := number(root, path.Join(dir, name), ""); ok {
			usage, _ := number(root, path.Join(dir, h.usage), "")
			reclaimable, _ := number(root, path.Join(dir, "memory.stat"), h.reclaimable+" ")
			room = min(room, limit+reclaimable-min(usage, limit+reclaimable))
		}
	}
	if group == "/" {
		return room
	}
	return h.narrow(root, path.Dir(group), room)
}

// number returns what follows a label at the start of one of a file's lines.
func number(root fs.FS, file, label string) (_ uint64, ok bool) {
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		if rest, found := strings.CutPrefix(line, label); found {
			digits, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.ParseUint(digits, 10, 63)
			return n, err == nil
		}
	}
	return 0, false
}
