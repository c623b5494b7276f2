// BLAKE2b (RFC 7693) with no key and a digest of 32 bytes.

enum { BLOCK_WORDS = 16, BLOCK_BYTES = 128, ROUNDS = 12 };

INLINE u64 rotate_right(u64 x, u32 n) {
  u32 high = n <= 32 ? x : x >> 32, low = n <= 32 ? x >> 32 : x, left = (64 - n) % 32;
  u32 new_high = funnel_shift(high, low, left), new_low = funnel_shift(low, high, left);
  return join(new_low, new_high);
}

INLINE u64 initial_word(u32 i) {
  const u64 words[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
                        0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
  return words[i];
}

// Which word of the block a round takes at a step. Each hex digit is one step's.
INLINE u32 sigma(u32 round, u32 step) {
  const u64 orders[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
                          0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
                          0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};
  return orders[round % 10] >> (60 - 4 * step) & 15;
}

// The RFC's function G.
INLINE void mix_words(u64 v[16], u32 a, u32 b, u32 c, u32 d, u64 x, u64 y) {
  v[a] += v[b] + x, v[d] = rotate_right(v[d] ^ v[a], 32);
  v[c] += v[d], v[b] = rotate_right(v[b] ^ v[c], 24);
  v[a] += v[b] + y, v[d] = rotate_right(v[d] ^ v[a], 16);
  v[c] += v[d], v[b] = rotate_right(v[b] ^ v[c], 63);
}

INLINE void start_state(u64 state[8]) {
  const u64 parameters = 0x01010020;  // a depth and a fanout of 1, no key, and 32 bytes
  UNROLLED for (u32 i = 0; i < 8; i++) state[i] = initial_word(i);
  state[0] ^= parameters;
}

// Takes a block into the state. length counts the input's bytes, up to the block's last.
INLINE void compress(u64 state[8], const u64 block[BLOCK_WORDS], u32 length, bool last) {
  u64 v[16];
  UNROLLED for (u32 i = 0; i < 8; i++) v[i] = state[i], v[8 + i] = initial_word(i);
  v[12] ^= length;
  if (last) v[14] = ~v[14];
  UNROLLED for (u32 round = 0; round < ROUNDS; round++) {
    UNROLLED for (u32 i = 0; i < 8; i++) {
      u32 column = i % 4, slant = i / 4;  // four columns, and then four diagonals
      mix_words(v, column, 4 + (column + slant) % 4, 8 + (column + 2 * slant) % 4, 12 + (column + 3 * slant) % 4,
                block[sigma(round, 2 * i)], block[sigma(round, 2 * i + 1)]);
    }
  }
  UNROLLED for (u32 i = 0; i < 8; i++) state[i] ^= v[i] ^ v[8 + i];
}

// swap_bytes in one instruction. clang makes six of that function, which adds 4% to a hash.
INLINE u32 other_order(u32 x) {
#if CAPABILITY >= 60
  asm("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(x));
  return x;
#else
  return swap_bytes(x);
#endif
}

// Autolykos reads all bytes as big-endian numbers, so inputs and digests are words of that order.
INLINE u64 block_word(u32 first, u32 second) {
  u32 high = other_order(second), low = other_order(first);
  return join(low, high);
}

INLINE void read_digest(u32 digest[8], const u64 state[8]) {
  UNROLLED for (u32 i = 0; i < 8; i++) digest[i] = other_order(state[i / 2] >> 32 * (i % 2));
}

// Hashes an input of at most one block, which is padded with zeros.
INLINE void hash_block(u32 digest[8], const u32 input[2 * BLOCK_WORDS], u32 length) {
  u64 state[8], block[BLOCK_WORDS];
  UNROLLED for (u32 i = 0; i < BLOCK_WORDS; i++) block[i] = 8 * i >= length ? 0 : block_word(input[2 * i], input[2 * i + 1]);
  start_state(state);
  compress(state, block, length, true);
  read_digest(digest, state);
}
