// How a group of threads reads the dataset and the cache, and shares a value.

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

#if CACHE_HINTS && CAPABILITY >= 80

// Random reads of a large buffer keep evicting each other from L2. This policy
// keeps the first 28 MiB there and evicts the rest first, so that reads of those
// 28 MiB always hit.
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

// A Table is the dataset or the cache, with the policy for reading it through L2.
typedef struct {
  Parts parts;
  u64 policy;
} Table;

INLINE Table unsplit_table(GLOBAL const Quad *buffer) {
  Table table = {one_buffer(buffer), l2_policy(buffer)};
  return table;
}

// This thread's 16 bytes of a page of the dataset, or of a row of the cache. The page
// or row has size quads.
INLINE Quad read_row(CONSTANT Job *job, Table table, u32 index, u32 size) {
  Place place = locate(&job->launch, table.parts, index, size / ITEM_QUADS);
  return read_quad(place.part + (u64)place.row * size + thread_index() % size, table.policy);
}
