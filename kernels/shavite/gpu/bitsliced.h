// SubBytes and MixColumns of two AES states at once, in logic alone.
//
// The 32 bytes are held as eight planes: plane i has bit i of every byte, so one
// instruction does a gate for all of them. A plane's byte r is row r of the eight columns.

// Turns eight columns into planes, or back: an 8 by 8 transpose of bits in each row.
INLINE void transpose(u32 x[8]) {
  const u32 masks[3] = {0x55555555, 0x33333333, 0x0f0f0f0f};
  UNROLLED for (u32 step = 0; step < 3; step++) {
    UNROLLED for (u32 i = 0; i < 8; i++) {
      u32 apart = 1 << step;
      if (i & apart) continue;
      u32 low = x[i], high = x[i + apart];
      x[i] = choose(masks[step], low, high << apart);
      x[i + apart] = choose(masks[step], low >> apart, high);
    }
  }
}

// The xor of the planes that a row of a matrix selects.
INLINE u32 xor_planes(u32 row, const u32 planes[8]) {
  u32 sum = 0;
  UNROLLED for (u32 i = 0; i < 8; i++) sum ^= row >> i & 1 ? planes[i] : 0;
  return sum;
}

// Four planes, as elements of GF(16) modulo x^4 + x + 1.
typedef struct {
  u32 bit[4];
} Nibbles;

// a * b + sum.
INLINE Nibbles add_product(Nibbles a, Nibbles b, Nibbles sum) {
  UNROLLED for (u32 i = 0; i < 4; i++) {
    UNROLLED for (u32 j = 0; j < 4; j++) sum.bit[j] ^= a.bit[j] & b.bit[i];
    Nibbles times_x = {{a.bit[3], a.bit[0] ^ a.bit[3], a.bit[1], a.bit[2]}};
    a = times_x;
  }
  return sum;
}

// Looks each element up in the table of inverses, by halving the table at each of its bits.
INLINE Nibbles invert(Nibbles a) {
  const u32 inverses[16] = {0, 1, 9, 14, 13, 11, 7, 6, 15, 2, 12, 5, 10, 4, 3, 8};
  Nibbles inverse;
  UNROLLED for (u32 j = 0; j < 4; j++) {
    u32 table[16];
    UNROLLED for (u32 n = 0; n < 16; n++) table[n] = inverses[n] >> j & 1 ? ~0u : 0;
    UNROLLED for (u32 i = 0; i < 4; i++) {
      EACH(n, 8 >> i, 8) table[n] = (a.bit[i] & table[2 * n + 1]) | (~a.bit[i] & table[2 * n]);
    }
    inverse.bit[j] = table[0];
  }
  return inverse;
}

// The S-box inverts a byte in GF(256), and then applies an affine map. Written as
// high * Y + low over GF(16), where Y^2 = Y + 15, a byte has the inverse
//
//   (high * (Y + 1) + low) / norm,  with  norm = high * low + (15 * high^2 + low^2).
//
// Changing the basis is linear, and so are the squares, so each is a matrix. These
// are the sparsest of all such: x is the byte 0x5d, Y is 0xa2, and bytes are
// multiplied by 0xa7 both before and after they are inverted.
INLINE void sub_bytes(u32 planes[8]) {
  const u32 to_low[4] = {0x61, 0xb5, 0x01, 0x4e}, to_high[4] = {0xea, 0x80, 0x27, 0xb0};
  const u32 to_squares[4] = {0x0a, 0xcc, 0x11, 0x94};
  const u32 to_result[8] = {0xc1, 0xc0, 0x20, 0x44, 0x41, 0xd1, 0x4a, 0x48}, affine_constant = 0x63;

  Nibbles low, high, squares, zero = {{0, 0, 0, 0}};
  UNROLLED for (u32 i = 0; i < 4; i++) {
    low.bit[i] = xor_planes(to_low[i], planes);
    high.bit[i] = xor_planes(to_high[i], planes);
    squares.bit[i] = xor_planes(to_squares[i], planes);
  }
  Nibbles over_norm = invert(add_product(high, low, squares));
  low = add_product(over_norm, low, zero), high = add_product(over_norm, high, zero);

  u32 inverse[8];
  UNROLLED for (u32 i = 0; i < 4; i++) inverse[i] = low.bit[i], inverse[4 + i] = high.bit[i];
  UNROLLED for (u32 i = 0; i < 8; i++) planes[i] = xor_planes(to_result[i], inverse) ^ (affine_constant >> i & 1 ? ~0u : 0);
}

// Row r becomes 2 * pair[r] + row[r + 1] + pair[r + 2], where pair[r] = row[r] + row[r + 1].
// Doubling moves each bit to the next plane, and folds the top one in as 0x1b.
INLINE void mix_columns(u32 planes[8]) {
  u32 next[8], pair[8];
  UNROLLED for (u32 i = 0; i < 8; i++) next[i] = rotate_left(planes[i], 24), pair[i] = planes[i] ^ next[i];
  UNROLLED for (u32 i = 0; i < 8; i++) {
    u32 doubled = (i > 0 ? pair[i - 1] : 0) ^ (0x1b >> i & 1 ? pair[7] : 0);
    planes[i] = doubled ^ next[i] ^ rotate_left(pair[i], 16);
  }
}

INLINE void sub_and_mix(u32 columns[8]) {
  transpose(columns);
  sub_bytes(columns);
  mix_columns(columns);
  transpose(columns);
}
