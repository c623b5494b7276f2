// Multiplies a row or a column of the grids by a matrix from the tables, in place.
//
// A cell is the word that each grid has at one place. A line is count cells, stride
// quads apart, and the product replaces its first SIDE cells. A crew of threads takes
// one line, and reads each entry of the matrix once for all the block's polynomials.

enum { CELL_QUADS = POLYNOMIALS / 4 };

// Where a row of a matrix keeps a column. The quad that a thread reads then has columns
// that are POLYNOMIALS apart. So in each turn, a crew writes adjacent cells.
INLINE u32 place_of(u32 column) {
  u32 member = column % POLYNOMIALS, turn = column / POLYNOMIALS;
  return (turn / 4 * POLYNOMIALS + member) * 4 + turn % 4;
}

// Returns a * b + sum. Only in this form does NVIDIA's assembler make one instruction of it.
INLINE u64 multiply_wide(u32 a, u32 b, u64 sum) {
#if CAPABILITY >= 60
  asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0;"
      "  mad.lo.cc.u32 low, %1, %2, low; madc.hi.u32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
      : "+l"(sum) : "r"(a), "r"(b));
  return sum;
#else
  return (u64)a * b + sum;
#endif
}

// Montgomery's reduction: the result is sum / 2^32 modulo PRIME, and under sum / 2^32 + PRIME.
INLINE u32 reduce(u64 sum) {
  const u32 minus_inverse = 0xf00fbfff;  // of PRIME, modulo 2^32
  return multiply_wide((u32)sum * minus_inverse, PRIME, sum) >> 32;
}

#if TENSOR_CORES && CAPABILITY >= 80

// A crew is a warp, and the tensor cores take a cell of eight polynomials at a time.
enum { CREW = 32, CREWS = THREADS / CREW, TURNS = SIDE / POLYNOMIALS };

// Adds the product of 8 by 4 entries and 4 by 8 words to 8 by 8 sums, across a warp. Thread
// 4m + n has entry (m, n), word (n, m), and sums (m, 2n) and (m, 2n + 1). The entry is taken
// as a denormal double, so the bits of a sum under 2^52 are its integer value.
INLINE void multiply_tile(u64 sums[2], u32 entry, u32 word) {
  asm("{ .reg .b64 entry, word; mov.b64 entry, {%2, 0}; cvt.rn.f64.u32 word, %3;"
      "  mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {entry}, {word}, {%0, %1}; }"
      : "+l"(sums[0]), "+l"(sums[1]) : "r"(entry), "r"(word));
}

INLINE void multiply_line(SHARED Quad *line, u32 stride, u32 count, GLOBAL const u32 *matrix, u64 policy) {
  u32 m = thread_index() % CREW / 4, n = thread_index() % 4;
  u64 sums[TURNS][2] = {{0}};
  EACH(tile, count / 4, ROOTS / 4) {
    u32 i = 4 * tile + n, entries[TURNS], word = ((SHARED u32 *)(line + stride * i))[m];
    unpack(entries, read_quad((GLOBAL const Quad *)(matrix + SIDE * i) + m, policy));
    UNROLLED for (u32 turn = 0; turn < TURNS; turn++) multiply_tile(sums[turn], entries[turn], word);
  }
  sync_warp();
  UNROLLED for (u32 turn = 0; turn < TURNS; turn++) {
    SHARED u32 *cell = (SHARED u32 *)(line + stride * (turn * POLYNOMIALS + m));
    UNROLLED for (u32 i = 0; i < 2; i++) cell[2 * n + i] = reduce(sums[turn][i]);
  }
}

#else

// A thread makes TURNS cells of the product.
enum { CREW = POLYNOMIALS, CREWS = THREADS / CREW, TURNS = SIDE / CREW };

INLINE void multiply_line(SHARED Quad *line, u32 stride, u32 count, GLOBAL const u32 *matrix, u64 policy) {
  u32 member = thread_index() % CREW, entries[TURNS], cell[POLYNOMIALS];
  u64 sums[TURNS][POLYNOMIALS] = {{0}};
  UNROLLED_BY(4) for (u32 i = 0; i < count; i++) {
    GLOBAL const Quad *row = (GLOBAL const Quad *)matrix + SIDE / 4 * i;
    UNROLLED for (u32 q = 0; q < TURNS / 4; q++) unpack(entries + 4 * q, read_quad(row + q * CREW + member, policy));
    UNROLLED for (u32 q = 0; q < CELL_QUADS; q++) unpack(cell + 4 * q, line[stride * i + q]);
    UNROLLED for (u32 turn = 0; turn < TURNS; turn++) {
      UNROLLED for (u32 p = 0; p < POLYNOMIALS; p++) sums[turn][p] = multiply_wide(entries[turn], cell[p], sums[turn][p]);
    }
  }
  sync_warp();
  UNROLLED for (u32 turn = 0; turn < TURNS; turn++) {
    UNROLLED for (u32 p = 0; p < POLYNOMIALS; p++) cell[p] = reduce(sums[turn][p]);
    UNROLLED for (u32 q = 0; q < CELL_QUADS; q++) line[stride * (turn * CREW + member) + q] = pack(cell + 4 * q);
  }
}

#endif
