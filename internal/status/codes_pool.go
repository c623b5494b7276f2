package status

// The problems of a pool.
const (
	PoolDown         Code = "pool_down"
	PoolLoginRefused Code = "pool_login_refused"
)

var poolCodes = []Code{PoolDown, PoolLoginRefused}
