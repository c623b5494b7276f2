// Double SHAvite-3-512 of a header, one nonce per thread.
//
// The work is some 4,750 lookups in AES's T-tables. Shared memory serves a warp's
// 32 lookups in one clock only if each is in a different bank, so each table is
// held in 32 COPIES, one per bank. The four tables are rotations of one another:
// a kernel with room for fewer TABLES rotates what it looks up.

#include <device.h>

typedef struct {
  Launch launch;
  u32 table[256];   // the first T-table
  u32 initial[16];  // the initial chaining value

  // The parts of the first pass that the nonce does not reach: half of each of
  // rounds 0 and 1, and much of row 1 of the keys.
  u32 first_a[2][4];   // A after each of those rounds
  u32 first_entry[4];  // the first AES round of round 0's F(D), without the nonce's word
  u32 first_row0[12];  // the keys of its other three AES rounds
  u32 first_row1[32];  // row 1 of the keys, without the nonce's word

  // The same of the second pass, the last half of whose block is padding.
  u32 second_c[4];         // C after round 0
  u32 second_padding[16];  // what row 1's AES rounds make of the padding
} Job;
DECLARE_JOB

typedef struct {
  u32 tables[TABLES * 256][COPIES];
  Claims claims;
} Shared;

// An AES state. A word is a column, and its low byte is row 0.
typedef struct {
  u32 word[4];
} Block;

// The state of a pass: the four branches, and the current row of keys.
typedef struct {
  Block a, b, c, d;
  Block keys[8];
} Pass;

INLINE Block load(CONSTANT u32 *words) {
  Block x = {{words[0], words[1], words[2], words[3]}};
  return x;
}

INLINE Block xor_blocks(Block x, Block y) {
  UNROLLED for (u32 i = 0; i < 4; i++) x.word[i] ^= y.word[i];
  return x;
}

// The T-table entry for byte number row of x, from this thread's copy.
INLINE u32 lookup(SHARED Shared *shared, u32 x, u32 row) {
  u32 place = scale_byte(x, row, 4 * COPIES, 4 * (thread_index() % COPIES));
  SHARED char *table = (SHARED char *)shared->tables[256 * (row % TABLES)];
  return rotate_left(*(SHARED u32 *)(table + place), 8 * (row - row % TABLES));
}

// An AES round, then a xor with key.
INLINE Block aes(SHARED Shared *shared, Block x, Block key) {
  UNROLLED for (u32 i = 0; i < 4; i++) {
    u32 part = xor3(key.word[i], lookup(shared, x.word[i], 0), lookup(shared, x.word[(i + 1) % 4], 1));
    key.word[i] = xor3(part, lookup(shared, x.word[(i + 2) % 4], 2), lookup(shared, x.word[(i + 3) % 4], 3));
  }
  return key;
}

// What x, as word i of a block, contributes to that block's AES round.
INLINE Block aes_of_word(SHARED Shared *shared, u32 x, u32 i) {
  Block part;
  UNROLLED for (u32 row = 0; row < 4; row++) part.word[(i + 4 - row) % 4] = lookup(shared, x, row);
  return part;
}

// target ^ F(x), where the round function F is four AES rounds.
INLINE Block scramble(SHARED Shared *shared, Block target, Block x, const Block *keys) {
  x = xor_blocks(x, keys[0]);
  UNROLLED for (u32 i = 1; i < 4; i++) x = aes(shared, x, keys[i]);
  return aes(shared, x, target);
}

// Ends a round whose new A and C are given, by rotating the four branches.
INLINE void end_round(Pass *p, Block a, Block c) {
  p->a = p->d, p->c = p->b;
  p->b = a, p->d = c;
}

INLINE void feistel_round(SHARED Shared *shared, Pass *p) {
  end_round(p, scramble(shared, p->a, p->b, p->keys), scramble(shared, p->c, p->d, p->keys + 4));
}

// What the counter of message bits xors into key q of an odd row.
INLINE Block counter_key(u32 row, u32 q, u32 bits) {
  Block key = {{0, 0, 0, 0}};
  if (row == 1 && q == 0) key.word[0] = bits, key.word[3] = ~0u;
  if (row == 5 && q == 1) key.word[3] = ~bits;
  if (row == 9 && q == 7) key.word[2] = bits, key.word[3] = ~0u;
  if (row == 13 && q == 6) key.word[1] = bits, key.word[3] = ~0u;
  return key;
}

// Makes the first count keys of an odd row.
INLINE void odd_keys(SHARED Shared *shared, Block *keys, u32 count, u32 row, u32 bits) {
  EACH(q, count, 8) {
    Block rotated = {{keys[q].word[1], keys[q].word[2], keys[q].word[3], keys[q].word[0]}};
    keys[q] = aes(shared, rotated, xor_blocks(keys[(q + 7) % 8], counter_key(row, q, bits)));
  }
}

INLINE void even_keys(Block *keys) {
  UNROLLED for (u32 i = 0; i < 32; i++) keys[i / 4].word[i % 4] ^= keys[(i + 25) % 32 / 4].word[(i + 25) % 4];
}

// An even round and the odd one after it.
INLINE void two_rounds(SHARED Shared *shared, Pass *p, u32 round, u32 bits) {
  even_keys(p->keys);
  feistel_round(shared, p);
  odd_keys(shared, p->keys, 8, round + 1, bits);
  feistel_round(shared, p);
}

// Rounds 0 and 1 of the first pass. The nonce is the last word of key 4.
INLINE void begin_first_pass(CONSTANT Job *job, SHARED Shared *shared, Pass *p, u32 nonce) {
  Block d = load(job->initial + 12);
  Block x = xor_blocks(load(job->first_entry), aes_of_word(shared, nonce ^ d.word[3], 3));
  x = xor_blocks(x, load(job->first_row0));
  UNROLLED for (u32 i = 1; i < 3; i++) x = aes(shared, x, load(job->first_row0 + 4 * i));
  p->b = load(job->initial + 4), p->d = d;
  end_round(p, load(job->first_a[0]), aes(shared, x, load(job->initial + 8)));

  Block part = aes_of_word(shared, nonce, 2);
  UNROLLED for (u32 q = 0; q < 8; q++) {
    p->keys[q] = load(job->first_row1 + 4 * q);
    if (q >= 4) p->keys[q] = xor_blocks(p->keys[q], part);
  }
  end_round(p, load(job->first_a[1]), scramble(shared, p->c, p->d, p->keys + 4));
}

// Rounds 0 and 1 of the second pass, whose message is the first's result.
INLINE void begin_second_pass(CONSTANT Job *job, SHARED Shared *shared, Pass *p) {
  Block result[4] = {p->a, p->b, p->c, p->d}, last_padding = {{0, 0, 0, 0x02000000}};
  UNROLLED for (u32 q = 0; q < 4; q++) p->keys[q] = xor_blocks(result[q], load(job->initial + 4 * q));
  p->b = load(job->initial + 4), p->d = load(job->initial + 12);
  end_round(p, scramble(shared, load(job->initial), p->b, p->keys), load(job->second_c));

  p->keys[7] = last_padding;
  odd_keys(shared, p->keys, 4, 1, 512);
  UNROLLED for (u32 q = 4; q < 8; q++) p->keys[q] = xor_blocks(p->keys[q - 1], load(job->second_padding + 4 * (q - 4)));
  feistel_round(shared, p);
}

INLINE u32 top_of_hash(CONSTANT Job *job, SHARED Shared *shared, u32 nonce) {
  Pass p;
  begin_first_pass(job, shared, &p, nonce);
  ROLLED for (u32 round = 2; round < 14; round += 2) two_rounds(shared, &p, round, 640);
  begin_second_pass(job, shared, &p);
  ROLLED for (u32 round = 2; round < 10; round += 2) two_rounds(shared, &p, round, 512);
  // Out of the loop, the compiler drops all that does not lead to this one word.
  two_rounds(shared, &p, 10, 512);
  two_rounds(shared, &p, 12, 512);
  return p.b.word[3] ^ job->initial[7];
}

ENTRY(search, GLOBAL Results *results, INPUTS) {
  DECLARE_SHARED(Shared);
  ROLLED for (u32 entry = thread_index() / COPIES; entry < TABLES * 256; entry += THREADS / COPIES) {
    shared->tables[entry][thread_index() % COPIES] = rotate_left(job->table[entry % 256], 8 * (entry / 256));
  }
  sync_block();

  for (u32 offset; claim_chunk(&job->launch, results, &shared->claims, &offset);) {
    EACH_PASS(done) {
      u32 i = offset + done + thread_index() % TEAM;
      report(&job->launch, results, i, top_of_hash(job, shared, job->launch.base_low + i));
    }
  }
}
