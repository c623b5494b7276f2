// The partial rounds on 8-bit tensor cores.
//
// Apart from its 22 powers, a permutation's middle is linear. Call these its terms: the 12
// elements that enter it, the number 1, and then each power as it is made. The base of each
// power is a linear form in the terms so far, and so is each element that leaves. The host
// gives the coefficients of those 34 forms.
//
// A form is a product of matrices. A row of the first has the bytes of one nonce's terms.
// The second has a row of weights for each of those bytes: the eight bytes of the term's
// coefficient times the byte's place value, modulo p. Each nonce then gets eight small
// sums, which are put together and reduced once.
//
// One instruction takes a slice of four terms, for 16 nonces. Its matrices are spread over
// the warp as PTX's mma.m16n8k32 lays down. Thread 4g + q has parts of rows g, g + 8, g + 16
// and g + 24, and its own nonce is that of row g + 8q.
//
// Tried on an H100, with no gain:
//   - Two stages of 11 rounds, which leave registers for 20 warps. The 12 more forms cost more.
//   - Products in bursts, or a block's warps kept in step. Warps do best in different phases.

#ifdef __OPENCL_VERSION__
#define SHARED_ADDRESS(pointer) (u32)(u64)(pointer)
#else
#define SHARED_ADDRESS(pointer) (u32)(u64)(__attribute__((address_space(3))) void *)(pointer)
#endif

enum { SLICE_TERMS = 4, LAST_TERM = WIDTH + PARTIAL_ROUNDS, FORM_SLICES = LAST_TERM / SLICE_TERMS + 1 };

// An Exchange has 16 bytes for each of a warp's rows, as four matrices of eight. The
// padding puts the rows that threads write together in different banks.
typedef Quad Exchange[4][8 + 2];

// A Desk is where a warp's threads trade the parts of their rows.
typedef struct {
  Exchange terms[2];  // a slice: two terms in each
  Exchange sums;
} Desk;

typedef struct {
  u64 weights[ALL_SLICES][WARP];  // each thread's part of the second matrix, for each slice of each form
  Desk desks[THREADS / WARP];
  Claims claims;
} Shared;

// A Fragment is a thread's part of a slice or of a form's sums, for each half of the warp's nonces.
typedef struct {
  u32 halves[2][4];
} Fragment;

INLINE u32 warp_thread(void) { return thread_index() % WARP; }
INLINE SHARED Quad *own_row(SHARED Exchange *exchange) { return &(*exchange)[warp_thread() % 4][warp_thread() / 4]; }

// Threads 8j to 8j + 7 name the rows of matrix j. Thread 4g + q gets word q of row g of each matrix.
INLINE void load_matrices(u32 words[4], SHARED Quad *row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(SHARED_ADDRESS(row)) : "memory");
}

INLINE void multiply_matrices(u32 sums[4], const u32 terms[4], u64 weights) {
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
               : "r"(terms[0]), "r"(terms[1]), "r"(terms[2]), "r"(terms[3]), "r"(low_of(weights)), "r"(high_of(weights)));
}

// Turns the coefficients into weights. Thread 4n + q has column n, for bytes 4q to 4q + 3
// of each pair of terms.
INLINE void set_up(CONSTANT Job *job, SHARED Shared *shared) {
  ROLLED for (u32 i = thread_index(); i < ALL_SLICES * SLICE_TERMS; i += THREADS) {
    u32 slice = i / SLICE_TERMS, term = i % SLICE_TERMS;
    Element weights = job->coefficients[slice][term];
    ROLLED for (u32 byte = 0; byte < 8; byte++, weights = multiply(weights, 256)) {
      UNROLLED for (u32 column = 0; column < 8; column++) {
        SHARED u64 *part = &shared->weights[slice][4 * column + term % 2 * 2 + byte / 4];
        ((SHARED unsigned char *)part)[term / 2 * 4 + byte % 4] = weights >> 8 * column;
      }
    }
  }
  sync_block();
}

INLINE void put_term(SHARED Desk *desk, u32 term, Element value) {
  ((SHARED Element *)own_row(&desk->terms[term / 2 % 2]))[term % 2] = value;
}

// Returns the slice that is on the desk. Terms that are left from the last slice have weights of 0.
INLINE Fragment take_slice(SHARED Desk *desk) {
  Fragment slice;
  u32 matrix = warp_thread() / 8;
  sync_warp();
  UNROLLED for (u32 h = 0; h < 2; h++) load_matrices(slice.halves[h], &desk->terms[matrix / 2][2 * h + matrix % 2][warp_thread() % 8]);
  sync_warp();
  return slice;
}

INLINE void accumulate(Fragment *sums, Fragment slice, u64 weights) {
  UNROLLED for (u32 h = 0; h < 2; h++) multiply_matrices(sums->halves[h], slice.halves[h], weights);
}

// Returns the value of a form for this thread's nonce, from the warp's sums.
INLINE Element evaluate(SHARED Desk *desk, Fragment sums) {
  // A thread has two columns of four rows. It joins each pair into a piece, and trades the
  // pieces for those of its own row, whose place values are 16 bits apart.
  u32 pieces[4];
  UNROLLED for (u32 row = 0; row < 4; row++) {
    const u32 *columns = &sums.halves[row / 2][row % 2 * 2];
    pieces[row] = columns[0] + (columns[1] << 8);
  }
  *own_row(&desk->sums) = pack(pieces);
  sync_warp();
  load_matrices(pieces, &desk->sums[warp_thread() / 8][warp_thread() % 8]);
  sync_warp();
  Sum sum = add(widen(pair(pieces[0], pieces[2])), shifted(pair(pieces[1], pieces[3]), 16));
  return fold(sum.low, widen(pair(sum.high, sum.top)));
}

// Returns the sums of a form's first count slices.
INLINE Fragment sum_slices(const Fragment slices[FORM_SLICES], u32 count, SHARED const u64 *weights) {
  Fragment sums = {{{0}}};
  EACH(i, count, FORM_SLICES) accumulate(&sums, slices[i], weights[i * WARP]);
  return sums;
}

INLINE void middle(CONSTANT Job *job, SHARED Shared *shared, Element state[WIDTH]) {
  SHARED Desk *desk = &shared->desks[thread_index() / WARP];
  SHARED const u64 *weights = &shared->weights[0][warp_thread()];
  Fragment slices[FORM_SLICES];
  UNROLLED for (u32 term = 0; term < WIDTH; term++) {
    put_term(desk, term, state[term]);
    if (term % SLICE_TERMS == SLICE_TERMS - 1) slices[term / SLICE_TERMS] = take_slice(desk);
  }

  Element newest = 1;
  UNROLLED for (u32 term = WIDTH; term < LAST_TERM; term++) {
    // The older slices come first, so that their products overlap the making of the newest term.
    u32 last = term / SLICE_TERMS;
    Fragment sums = sum_slices(slices, last, weights);
    u64 last_weights = weights[last * WARP];
    put_term(desk, term, newest);
    slices[last] = take_slice(desk);
    accumulate(&sums, slices[last], last_weights);
    newest = seventh_power(evaluate(desk, sums));
    weights += (last + 1) * WARP;
  }
  put_term(desk, LAST_TERM, newest);
  slices[FORM_SLICES - 1] = take_slice(desk);

  UNROLLED for (u32 i = 0; i < WIDTH; i++, weights += FORM_SLICES * WARP) {
    state[i] = evaluate(desk, sum_slices(slices, FORM_SLICES, weights));
  }
}
