// Makes the tables that polynomial.h describes, for one nonce of a polynomial's SIDE.
// Nothing here divides, since two points may be equal, and a point may be a root.

typedef struct {
  u32 points[SIDE];
  u32 coefficients[2][SIDE];  // The steps of fill_remainders use these two rows in turn.
} Preparation;

INLINE u32 multiply(u32 a, u32 b) { return (u64)a * b % PRIME; }

// Returns point k of the header's curve.
INLINE u32 point(CONSTANT Job *job, u32 k) {
  u32 u = 1;
  ROLLED for (u32 square = job->curve.w; k > 0; k /= 2, square = multiply(square, square)) {
    if (k % 2) u = multiply(u, square);
  }
  return (multiply(multiply(job->curve.a, u) + job->curve.b, u) + job->curve.c) % PRIME;
}

// Lagrange's weight of root r at x is (x^64 - 1) / (x - r) times r / 64, and that
// quotient is (x + r)(x^2 + r^2) ... (x^32 + r^32).
INLINE void fill_weights(CONSTANT Job *job, SHARED Preparation *shared, GLOBAL Tables *tables, u32 nonce) {
  ROLLED for (u32 i = thread_index(); i < ROOTS * SIDE; i += THREADS) {
    u32 r = job->roots[i / SIDE].value, x = shared->points[i % SIDE], weight = multiply(r, ((u64)1 << 32) / ROOTS);
    ROLLED for (u32 degree = 1; degree < ROOTS; degree *= 2) {
      weight = multiply(weight, x + r), x = multiply(x, x), r = multiply(r, r);
    }
    tables->weights[nonce][i / SIDE][place_of(i % SIDE)] = weight;
  }
}

// Follows R, the remainder of x^n modulo V, as n rises. V is the polynomial that vanishes
// at the points, and the next R is x R - lead * V, where lead is R's coefficient of x^31.
//
// A thread keeps R's value at one root. For lead, the block also keeps R in Newton's basis
// 1, (x - x_0), (x - x_0)(x - x_1) and so on, where multiplying by x takes coefficient k
// to x_k times itself, plus coefficient k - 1.
INLINE void fill_remainders(CONSTANT Job *job, SHARED Preparation *shared, GLOBAL Tables *tables, u32 nonce) {
  u32 k = thread_index(), root = job->roots[k % ROOTS].value;
  u32 value = ((u64)1 << 32) % PRIME, coefficient = k == 0 ? value : 0, vanishing = 1;
  ROLLED for (u32 i = 0; i < SIDE; i++) vanishing = multiply(vanishing, root + PRIME - shared->points[i]);

  ROLLED for (u32 n = 0; n <= SIDE * (SIDE - 1); n++) {
    SHARED u32 *coefficients = shared->coefficients[n % 2];
    if (k < SIDE) coefficients[k] = coefficient;
    sync_block();
    if (k < SIDE) coefficient = ((u64)coefficient * shared->points[k] + (k > 0 ? coefficients[k - 1] : 0)) % PRIME;
    if (k < ROOTS) {
      if (n % SIDE == 0) tables->remainders[k][n / SIDE][place_of(nonce)] = value;
      value = ((u64)value * root + (u64)coefficients[SIDE - 1] * (PRIME - vanishing)) % PRIME;
    }
  }
}
