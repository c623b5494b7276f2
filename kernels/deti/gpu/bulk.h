// SHA-1 of any 55-byte messages, as 14 words each. Messages and digests are
// interleaved in groups of 32: word 0 of each, then word 1 of each, and so on.

ENTRY(bulk, GLOBAL u32 *digests, INPUTS) {
  u32 n = block_index() * THREADS + thread_index();
  if (n >= job->launch.count) return;
  GLOBAL const u32 *message = (GLOBAL const u32 *)input + (u64)(n / 32) * 32 * 14 + n % 32;
  GLOBAL u32 *digest = digests + (u64)(n / 32) * 32 * 5 + n % 32;

  u32 w[80];
  UNROLLED for (u32 t = 0; t < 14; t++) w[t] = message[32 * t];
  w[14] = 0, w[15] = 440;
  expand(w);
  State h = initial(), s = plain_rounds(h, w, 0, 80);
  u32 sums[5] = {h.a + s.a, h.b + s.b, h.c + s.c, h.d + s.d, h.e + s.e};
  UNROLLED for (u32 j = 0; j < 5; j++) digest[32 * j] = sums[j];
}
