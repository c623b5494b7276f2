package arenas

import (
	"os"

	"github.com/lodeminer/lode/internal/device/dynlib"
)

func init() { //nolint:gochecknoinits // main is too late, as the package comment says
	if os.Getenv("MALLOC_ARENA_MAX") != "" {
		return
	}
	const arenaMax = -8 // M_ARENA_MAX
	var mallopt func(parameter, value int32) int32
	if libc, err := dynlib.Open("libc.so.6"); err == nil && libc.Bind(dynlib.Symbols{"mallopt": &mallopt}) == nil {
		mallopt(arenaMax, 1)
	}
}
