// Remainders without dividing, which a card does slowly. The Go side is gpujob.Modulus.

typedef struct {
  u32 value;
  u32 reciprocal;  // (2^32 - 1) / value
} Modulus;

INLINE u32 modulo(u32 x, Modulus m) {
  x -= (u32)((u64)x * m.reciprocal >> 32) * m.value;
  return x < x - m.value ? x : x - m.value;  // the quotient may be one short
}
