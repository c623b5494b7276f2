// Keccak-f[800], whose lanes are words.

INLINE void keccak(CONSTANT Job *job, u32 state[25]) {
  const u32 rho[25] = {0, 1, 30, 28, 27, 4, 12, 6, 23, 20, 3, 10, 11, 25, 7, 9, 13, 15, 21, 8, 18, 2, 29, 24, 14};
  ROLLED for (u32 round = 0; round < KECCAK_ROUNDS; round++) {
    u32 parity[5], moved[25];
    UNROLLED for (u32 x = 0; x < 5; x++) {
      parity[x] = xor3(xor3(state[x], state[x + 5], state[x + 10]), state[x + 15], state[x + 20]);
    }
    UNROLLED for (u32 x = 0; x < 5; x++) {
      u32 left = parity[(x + 4) % 5], right = rotate_left(parity[(x + 1) % 5], 1);
      UNROLLED for (u32 y = 0; y < 5; y++) {
        moved[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_left(xor3(state[x + 5 * y], left, right), rho[x + 5 * y]);
      }
    }
    UNROLLED for (u32 i = 0; i < 25; i++) {
      u32 row = i / 5 * 5;
      state[i] = chi(moved[i], moved[row + (i + 1) % 5], moved[row + (i + 2) % 5], (i % 5 + 1) % 3);
    }
    state[0] ^= job->round_constants[round];
  }
}
