// NVIDIA's instructions by name, each with a portable twin.
//
// An NVIDIA multiprocessor runs logic, shifts and adds on one pipe, and that
// pipe is what limits a hash. Multiplies run on a second and doubles on a
// third. Much of what is here moves work from the first to the others.

#if CAPABILITY >= 61

#define LOOKUP3(table, a, b, c) \
  u32 result; \
  asm("lop3.b32 %0, %1, %2, %3, " #table ";" : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
  return result

INLINE u32 xor3(u32 a, u32 b, u32 c) { LOOKUP3(0x96, a, b, c); }
INLINE u32 choose(u32 mask, u32 set, u32 clear) { LOOKUP3(0xca, mask, set, clear); }
INLINE u32 majority(u32 a, u32 b, u32 c) { LOOKUP3(0xe8, a, b, c); }

// a ^ (~b & c), with its operands moved round by a number of places. An operand
// that the last instruction had in the same place need not be fetched again,
// and fetching registers is what limits these kernels once the pipes are level.
INLINE u32 chi(u32 a, u32 b, u32 c, u32 places) {
  if (places == 0) { LOOKUP3(0xd2, a, b, c); }
  if (places == 1) { LOOKUP3(0x9c, c, a, b); }
  LOOKUP3(0xa6, b, c, a);
}

// The top 32 bits of (high, low) << n.
INLINE u32 funnel(u32 high, u32 low, u32 n) {
  if (n == 0) return high;
  u32 result;
  asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(n));
  return result;
}

INLINE u32 multiply_add(u32 a, u32 b, u32 c) {
  u32 result;
  asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
}

// a + b, as a multiply by HIDDEN_ONE. Before Volta, a multiply is three
// instructions on the main pipe.
INLINE u32 add_aside(u32 a, u32 b, u32 one) { return CAPABILITY >= 70 ? multiply_add(a, one, b) : a + b; }

// Byte i of x, times scale (under 256), plus offset.
INLINE u32 scale_byte(u32 x, u32 i, u32 scale, u32 offset) {
  u32 result;
  asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(x), "r"(scale << 8 * i), "r"(offset));
  return result;
}

// Rotates left by n <= 16 with multiplies: x * 2^n + (x >> (32 - n)). A dot
// product takes the top half of x, and scaling that as a denormal float drops
// the rest. Only the host may know that power is 2^n.
INLINE u32 rotate_by_multiplies(u32 x, u32 n, u32 power) {
  u32 top;
  if (n == 8) return multiply_add(x, power, scale_byte(x, 3, 1, 0));
  asm("dp2a.lo.u32.u32 %0, %1, 0x0100, 0;" : "=r"(top) : "r"(x));
  if (n < 16) asm("mul.rz.f32 %0, %0, %1;" : "+r"(top) : "r"((127 + n - 16) << 23));
  return multiply_add(x, power, top);
}

// The low word of x times a double, rounded down. A word with zeros above it
// is a denormal double, and denormals count up just as integers do.
INLINE u32 scale_as_double(u32 x, u64 factor) {
  u32 result;
  asm("{ .reg .b64 wide; .reg .b32 high;"
      "  mov.b64 wide, {%1, 0}; mul.rz.f64 wide, wide, %2; mov.b64 {%0, high}, wide; }"
      : "=r"(result) : "r"(x), "l"(factor));
  return result;
}

// Rotates left by n <= 21 in one multiply, by 2^n + 2^(n - 32). A longer
// rotation would not fit a double's 53 bits.
INLINE u32 rotate_by_double(u32 x, u32 n) { return scale_as_double(x, (u64)(1023 + n) << 52 | 1 << 20); }
INLINE u32 shift_by_double(u32 x, u32 n) { return scale_as_double(x, (u64)(1023 - n) << 52); }

// The threads that sync_warp lets see each other's writes to shared memory.
#define WARP 32
INLINE void sync_warp(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

#else

INLINE u32 xor3(u32 a, u32 b, u32 c) { return a ^ b ^ c; }
INLINE u32 chi(u32 a, u32 b, u32 c, u32 places) { return a ^ (~b & c); }
INLINE u32 choose(u32 mask, u32 set, u32 clear) { return clear ^ (mask & (set ^ clear)); }
INLINE u32 majority(u32 a, u32 b, u32 c) { return choose(a ^ b, c, a); }
INLINE u32 funnel(u32 high, u32 low, u32 n) { return n == 0 ? high : high << n | low >> (32 - n); }
INLINE u32 add_aside(u32 a, u32 b, u32 one) { return a + b; }
INLINE u32 scale_byte(u32 x, u32 i, u32 scale, u32 offset) { return (x >> 8 * i & 0xff) * scale + offset; }
INLINE u32 rotate_by_multiplies(u32 x, u32 n, u32 power) { return funnel(x, x, n); }
INLINE u32 rotate_by_double(u32 x, u32 n) { return funnel(x, x, n); }
INLINE u32 shift_by_double(u32 x, u32 n) { return x >> n; }

#define WARP THREADS
INLINE void sync_warp(void) { sync_block(); }

#endif

INLINE u32 rotate_left(u32 x, u32 n) { return funnel(x, x, n); }
INLINE u32 swap_bytes(u32 x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
