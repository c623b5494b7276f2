// The steps of SHA-1.

typedef struct {
  u32 a, b, c, d, e;
} State;

INLINE State initial(void) {
  State s = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  return s;
}

INLINE u32 round_constant(u32 t) {
  return t < 20 ? 0x5a827999 : t < 40 ? 0x6ed9eba1 : t < 60 ? 0x8f1bbcdc : 0xca62c1d6;
}

INLINE u32 round_function(State s, u32 t) {
  return t < 20 ? choose(s.b, s.c, s.d) : t / 20 == 2 ? majority(s.b, s.c, s.d) : xor3(s.b, s.c, s.d);
}

// Ends a round, given the sum of all its terms but the rotated a.
INLINE State end_round(State s, u32 sum) {
  State next = {rotate_left(s.a, 5) + sum, s.a, rotate_left(s.b, 30), s.c, s.d};
  return next;
}

// Rounds from up to, but not including, to.
INLINE State plain_rounds(State s, const u32 w[], u32 from, u32 to) {
  EACH(t, to, 80) {
    if (t >= from) s = end_round(s, round_function(s, t) + s.e + w[t] + round_constant(t));
  }
  return s;
}

INLINE void expand(u32 w[80]) {
  UNROLLED for (u32 t = 16; t < 80; t++) w[t] = rotate_left(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
}
