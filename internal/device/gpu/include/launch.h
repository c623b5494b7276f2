// How a kernel and the host talk. The Go side is engine.go and lane.go.

// Every source declares a struct Job that starts with this.
typedef struct {
  u32 base_low, base_high;  // the number of the nonce or item at offset 0
  u32 lead, count;          // the offsets that are wanted
  u32 chunks;               // of CHUNK nonces each, from offset 0
  u32 limit;                // for the top 32 bits of a hash
  u32 part_items;           // how many items of a dataset each input holds
  u32 padding;              // so that what follows can be read two words at a time
} Launch;

enum { SLOTS = 253 };

typedef struct {
  u32 enough;   // finds for the launch to stop; the host makes it 0 for a new job
  u32 claimed;  // chunks that teams have taken
  u32 found;    // may pass SLOTS, which tells the host to try a smaller range
  u32 offsets[SLOTS];
} Ledger;

// The inputs are the parts of a dataset, or the cache, or messages.
#define INPUTS \
  GLOBAL const Quad *input, GLOBAL const Quad *input1, GLOBAL const Quad *input2, GLOBAL const Quad *input3

// A team is the threads that share a chunk. The smaller it is, the less they
// wait for each other.
#ifndef TEAM
#define TEAM WARP
#endif

typedef struct {
  u32 chunk[THREADS / TEAM];
} Claims;

// Takes the next chunk for the team, and gives the offset of its first nonce.
// Chunks are taken in order and always finished, so a launch that is stopped
// has searched a whole prefix of its range.
INLINE bool claim_chunk(CONSTANT Launch *launch, GLOBAL Ledger *ledger, SHARED Claims *claims, u32 *offset) {
  SHARED u32 *claim = &claims->chunk[TEAM == THREADS ? 0 : thread_index() / TEAM];
  TEAM == WARP ? sync_warp() : sync_block();
  if (thread_index() % TEAM == 0) {
    volatile GLOBAL Ledger *live = ledger;
    *claim = live->found >= live->enough ? launch->chunks : take_number(&ledger->claimed);
  }
  TEAM == WARP ? sync_warp() : sync_block();
  *offset = *claim * CHUNK;
  return *claim < launch->chunks;
}

// Loops over a chunk, a team's worth of nonces at a time. A card's compiler does
// best if it sees that all threads loop alike. PoCL would take that as a cue to
// cut up every loop inside, for several seconds, so its 0 is in disguise.
#if ON_PROCESSOR
#define EACH_PASS(done) ROLLED for (u32 done = thread_index() / THREADS; done < CHUNK; done += TEAM)
#else
#define EACH_PASS(done) ROLLED for (u32 done = 0; done < CHUNK; done += TEAM)
#endif

// Reports a nonce if it is wanted and the top of its hash meets the limit.
INLINE void report(CONSTANT Launch *launch, GLOBAL Ledger *ledger, u32 offset, u32 top) {
  if (__builtin_expect(top <= launch->limit, 0) && offset - launch->lead < launch->count) {
    u32 slot = take_number(&ledger->found);
    if (slot < SLOTS) ledger->offsets[slot] = offset;
  }
}
