// Package tables decides which datasets are in memory: what is built now, what is
// built ahead, what is kept in case the pool comes back to it, and what is freed.
// Backends only allocate, build, repair and search.
//
//	jobs ─ epoch ─▶ Caches ─ Dataset ─▶ Store ─ Table ─▶ a device's lanes
//
// A miner has one [Caches], which follows its jobs and builds each epoch's cache
// on the host. Each of its devices has a [Store], which holds the current epoch's
// table and at most one more.
package tables
