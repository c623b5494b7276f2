// How a group of 16 threads reads the dataset, and passes words between its lanes.

INLINE u32 own_group(void) { return thread_index() / LANES; }
INLINE u32 own_lane(void) { return thread_index() % LANES; }
INLINE SHARED u32 *slot_of(SHARED Shared *shared, u32 member) { return shared->slots[own_group() * LANES + member]; }

#if CAPABILITY >= 60

// A condition that a warp's threads agree on, in a form that tells the compiler so.
// The compiler then keeps constants in uniform registers, which is worth 2%.
INLINE bool all_agree(bool condition) {
  u32 ballot;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(ballot) : "r"((u32)condition));
  return ballot;
}

// Left to itself, the compiler makes three instructions of this.
INLINE u32 minimum(u32 a, u32 b) {
  asm("min.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

// Returns the value from lane (round mod 16) of the group. In the shuffle, 0x101f
// sets a width of 16.
INLINE u32 broadcast(SHARED Shared *shared, u32 value, u32 round) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 0x101f, 0xffffffff;" : "+r"(value) : "r"(round));
  return value;
}

// Returns the value from lane (own_lane() ^ 8).
INLINE u32 from_other_half(SHARED Shared *shared, u32 value) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, 8, 0x1f, 0xffffffff;" : "+r"(value));
  return value;
}

// The barrier keeps the driver's compiler from moving the load down to its use.
INLINE Quad read_quad(GLOBAL const Quad *address) {
  u32 words[4];
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : "l"(address));
  asm volatile("bar.warp.sync 0xffffffff;");
  return pack(words);
}

#else

INLINE bool all_agree(bool condition) { return condition; }
INLINE u32 minimum(u32 a, u32 b) { return min(a, b); }

// Rounds use the two rows of exchange in turn, so one barrier is enough.
INLINE u32 broadcast(SHARED Shared *shared, u32 value, u32 round) {
  SHARED u32 *row = shared->exchange[round % 2];
  row[thread_index()] = value;
  sync_warp();
  return row[own_group() * LANES + round % LANES];
}

INLINE u32 from_other_half(SHARED Shared *shared, u32 value) {
  shared->exchange[0][thread_index()] = value;
  sync_warp();
  value = shared->exchange[0][thread_index() ^ 8];
  sync_warp();
  return value;
}

INLINE Quad read_quad(GLOBAL const Quad *address) { return *address; }

#endif

// Returns one of the 16 quads of entry (word mod entries). A multiply by the reciprocal
// stands in for the division.
INLINE Quad read_entry(CONSTANT Job *job, Parts parts, u32 word, u32 quad) {
  u32 index = word + (u32)((u64)word * job->reciprocal >> 32) * job->minus_entries;
  // The quotient may be one short, which leaves the index too large by the number of
  // entries. Otherwise the subtraction wraps round, and the minimum keeps the index.
  index = minimum(index, index + job->minus_entries);

  Place place = locate(&job->launch, parts, index, ENTRY_ITEMS);
  return read_quad(place.part + (place.row * LANES + quad));
}
