// How a group of threads reads the dataset and the cache, and shares a value.

// OpenCL may need several buffers for a dataset. The cache is always one.
typedef struct {
  GLOBAL const Quad *first, *second, *third, *fourth;
  u64 policy;  // for the L2 cache
} Parts;

#if CAPABILITY >= 61

// Copies the count values of one member to all of its group of count threads.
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

#if CACHE_HINTS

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

// This thread's 16 bytes of a page.
INLINE Quad read_page(CONSTANT Job *job, Parts parts, u32 page) {
  GLOBAL const Quad *part = parts.first;
#ifdef __OPENCL_VERSION__
  u32 part_pages = job->launch.part_items / 2;
  if (page >= part_pages) part = parts.second, page -= part_pages;
  if (page >= part_pages) part = parts.third, page -= part_pages;
  if (page >= part_pages) part = parts.fourth, page -= part_pages;
#endif
  return read_quad(part + (u64)page * PAGE_QUADS + thread_index() % PAGE_QUADS, parts.policy);
}

// This thread's 16 bytes of a row of the cache.
INLINE Quad read_cache(Parts cache, u32 row) {
  return read_quad(cache.first + (u64)row * ITEM_QUADS + thread_index() % ITEM_QUADS, cache.policy);
}
