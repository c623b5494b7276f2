package status

// The problems of a pool.
const (
	PoolDown              Code = "pool_down"
	PoolSilent            Code = "pool_silent"
	PoolLoginRefused      Code = "pool_login_refused"
	PoolBackupInUse       Code = "pool_backup_in_use"
	PoolNotPaying         Code = "pool_not_paying"
	PoolWrongAlgorithm    Code = "pool_wrong_algorithm"
	PoolWrongFactor       Code = "pool_wrong_factor"
	PoolManyRejects       Code = "pool_many_rejects"
	PoolManyStale         Code = "pool_many_stale"
	PoolDifficultyTooHigh Code = "pool_difficulty_too_high"
	PoolBacklog           Code = "pool_backlog"
)

var poolCodes = []Code{
	PoolDown, PoolSilent, PoolLoginRefused, PoolBackupInUse, PoolNotPaying,
	PoolWrongAlgorithm, PoolWrongFactor, PoolManyRejects, PoolManyStale, PoolDifficultyTooHigh, PoolBacklog,
}
