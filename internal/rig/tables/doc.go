// Package tables decides which datasets are in memory: what is built now, what is
// built ahead, what is kept in case the pool comes back to it, and what is freed.
// Backends only allocate, build, repair and search.
//
//	jobs ─ epoch ─▶ Caches ─ Dataset ─▶ Store ─ Table ─▶ a device's lanes
//
// A miner has one [Caches], which follows its jobs and builds each epoch's cache
// on the host. Each of its devices has a [Store], which holds the current epoch's
// table and at most one more.
//
// Most algorithms' epochs last days. Where the epoch is the height, a build is a routine
// part of mining: it starts at once, reuses the last table's memory, and is not announced.
package tables
