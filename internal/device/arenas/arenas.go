// Package arenas is imported to have new threads share the arenas that glibc's
// malloc already has. A goroutine calls a driver from any thread, and with an
// arena for each, every one keeps tens of megabytes of what opening a card has
// freed. It does nothing if MALLOC_ARENA_MAX is set, or on other systems than Linux.
//
// The limit is set in init because main is too late. The first garbage collection
// comes before main and starts a thread for each processor, and glibc takes no
// limit once it has more than eight arenas.
package arenas
