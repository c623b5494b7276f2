// How a group of threads shares values.

#if CAPABILITY >= 60

// Copies one member's count values to every thread of its group of count threads. This
// is __shfl_sync with a width of count, which the last operand encodes.
INLINE void broadcast(SHARED Shared *shared, u32 values[], u32 count, u32 member) {
  EACH(i, count, PAGE_QUADS) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, %2, 0xffffffff;"
                 : "+r"(values[i]) : "r"(member), "r"((32 - count) << 8 | 31));
  }
}

#else

INLINE void broadcast(SHARED Shared *shared, u32 values[], u32 count, u32 member) {
  SHARED u32 *exchange = shared->exchange + thread_index() / count * count;
  sync_warp();
  if (thread_index() % count == member) {
    EACH(i, count, PAGE_QUADS) exchange[i] = values[i];
  }
  sync_warp();
  EACH(i, count, PAGE_QUADS) values[i] = exchange[i];
}

#endif
