package status

// The problems of a pool.
const (
	PoolDown Code = "pool_down"
)

var poolCodes = []Code{PoolDown}
