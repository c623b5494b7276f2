// How a group of threads reads the dataset and the cache, and shares a value.

// OpenCL may need several buffers for a dataset. The cache is always one.
typedef struct {
  GLOBAL const Quad *first, *second, *third, *fourth;
  bool split;  // over more than the first
  u64 policy;  // for the L2 cache
} Parts;

// Whether the dataset is known to be in one buffer. Choosing among four costs 1.5% on
// an H100, so under OpenCL a card has the reads compiled both ways. A CPU has only
// the general way, which compiles sooner, and CUDA never splits a dataset.
INLINE bool in_one_buffer(CONSTANT Job *job) {
#if ON_PROCESSOR
  return false;
#elif defined(__OPENCL_VERSION__)
  return job->pages.value <= job->launch.part_items / 2;
#else
  return true;
#endif
}

#if CAPABILITY >= 60

// Copies the count values of one member to all of its group of count threads. This is
// __shfl_sync with a width of count, which the last operand encodes.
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

#if CACHE_HINTS && CAPABILITY >= 80

// Random reads of a large buffer keep evicting each other from L2. This policy
// keeps the first 28 MiB there and evicts the rest first, so that reads of that
// part always hit.
INLINE u64 l2_policy(GLOBAL const Quad *buffer) {
  const u32 kept_bytes = 28 << 20, longest_range = 0xffffff00;
  u64 policy;
  asm("createpolicy.range.L2::evict_last.L2::evict_first.b64 %0, [%1], %2, %3;"
      : "=l"(policy) : "l"(buffer), "r"(kept_bytes), "r"(longest_range));
  return policy;
}

INLINE Quad read_quad(GLOBAL const Quad *address, u64 policy) {
  u32 x, y, z, w;
  asm("ld.global.nc.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
      : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(address), "l"(policy));
  Quad quad = {x, y, z, w};
  return quad;
}

#else

INLINE u64 l2_policy(GLOBAL const Quad *buffer) { return 0; }
INLINE Quad read_quad(GLOBAL const Quad *address, u64 policy) { return *address; }

#endif

INLINE Parts one_buffer(GLOBAL const Quad *buffer) {
  Parts parts = {buffer, buffer, buffer, buffer, false, l2_policy(buffer)};
  return parts;
}

// This thread's 16 bytes of a page of the dataset or a row of the cache, which has
// size quads.
INLINE Quad read_row(CONSTANT Job *job, Parts parts, u32 index, u32 size) {
  GLOBAL const Quad *part = parts.first;
  if (parts.split) {
    u32 part_pages = job->launch.part_items / 2;
    if (index >= part_pages) part = parts.second, index -= part_pages;
    if (index >= part_pages) part = parts.third, index -= part_pages;
    if (index >= part_pages) part = parts.fourth, index -= part_pages;
  }
  return read_quad(part + (u64)index * size + thread_index() % size, parts.policy);
}
