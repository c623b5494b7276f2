// Arithmetic modulo p = f^2 - f + 1, where f = 2^32. So f^2 = f - 1, and f^3 = -1.
//
// An Element is any 64-bit number, and need not be below p. A carry that comes only a
// few times in 2^32 is ignored, which spoils about one hash in a million.
typedef u64 Element;

// A Sum is a number of three words, such as a few dozen elements added up.
typedef struct {
  u32 low, high, top;
} Sum;

#if CAPABILITY >= 60

// With join's shift and or, the compiler would lose sight of the pairs of registers.
INLINE u64 pair(u32 low, u32 high) {
  u64 both;
  asm("mov.b64 %0, {%1, %2};" : "=l"(both) : "r"(low), "r"(high));
  return both;
}

INLINE u32 half_of(u64 both, bool upper) {
  u32 low, high;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(both));
  return upper ? high : low;
}

// b, plus the carry out of a + b.
INLINE u32 plus_carry(u32 a, u32 b) {
  u32 result;
  asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %2, 0; }" : "=r"(result) : "r"(a), "r"(b));
  return result;
}

INLINE Sum add(Sum a, Sum b) {
  asm("add.cc.u32 %0, %0, %3; addc.cc.u32 %1, %1, %4; addc.u32 %2, %2, %5;"
      : "+&r"(a.low), "+&r"(a.high), "+&r"(a.top) : "r"(b.low), "r"(b.high), "r"(b.top));
  return a;
}

INLINE Sum add_product(Sum sum, u32 a, u32 b) {
  asm("mad.lo.cc.u32 %0, %3, %4, %0; madc.hi.cc.u32 %1, %3, %4, %1; addc.u32 %2, %2, 0;"
      : "+&r"(sum.low), "+&r"(sum.high), "+&r"(sum.top) : "r"(a), "r"(b));
  return sum;
}

#else

INLINE u64 pair(u32 low, u32 high) { return join(low, high); }
INLINE u32 half_of(u64 both, bool upper) { return upper ? both >> 32 : both; }
INLINE u32 plus_carry(u32 a, u32 b) { return b + (a + b < b); }

INLINE Sum add(Sum a, Sum b) {
  u64 both = pair(a.low, a.high) + pair(b.low, b.high);
  Sum sum = {both, both >> 32, a.top + b.top + (both < pair(a.low, a.high))};
  return sum;
}

INLINE Sum add_product(Sum sum, u32 a, u32 b) {
  u64 both = (u64)a * b;
  Sum product = {both, both >> 32, 0};
  return add(sum, product);
}

#endif

INLINE u32 low_of(u64 both) { return half_of(both, false); }
INLINE u32 high_of(u64 both) { return half_of(both, true); }

INLINE Sum widen(Element x) {
  Sum sum = {low_of(x), high_of(x), 0};
  return sum;
}

// Reduces a sum whose top word is so small that neither half will carry.
INLINE Element narrow(Sum sum) { return pair(sum.low - sum.top, sum.high + sum.top); }

INLINE Element plus(Element a, Element b) { return narrow(add(widen(a), widen(b))); }

// Reduces bottom + upper * f, by taking away the multiple of p that leaves 64 bits.
INLINE Element fold(u32 bottom, Sum upper) {
  u32 quotient = plus_carry(upper.low, upper.high);
  return pair(bottom, upper.low + quotient) - quotient - upper.top;
}

// An Addend is an element with each half in 64 bits of its own. A multiply adds it for
// nothing, and with no carry.
typedef struct {
  u64 low, high;
} Addend;

INLINE Addend addend_of(Element x) {
  Addend addend = {low_of(x), high_of(x)};
  return addend;
}

INLINE Element multiply_plus(Element a, Element b, Addend addend) {
  u32 a0 = low_of(a), a1 = high_of(a), b0 = low_of(b), b1 = high_of(b);
  u64 low = (u64)a0 * b0 + addend.low, cross = (u64)a0 * b1 + addend.high, high = (u64)a1 * b1;
  // The product's three upper words are these two sums, and the other cross product.
  Sum inner = {low_of(cross), high_of(cross), high_of(high)}, outer = {high_of(low), low_of(high), 0};
  return fold(low_of(low), add(add_product(inner, a1, b0), outer));
}

INLINE Element multiply(Element a, Element b) { return multiply_plus(a, b, addend_of(0)); }

// Returns x << n, for n from 1 to 31.
INLINE Sum shifted(u64 x, u32 n) {
  Sum sum = {low_of(x) << n, funnel_shift(high_of(x), low_of(x), n), high_of(x) >> (32 - n)};
  return sum;
}

INLINE Element square(Element a) {
  u32 a0 = low_of(a), a1 = high_of(a);
  u64 low = (u64)a0 * a0, high = (u64)a1 * a1;
  Sum outer = {high_of(low), low_of(high), high_of(high)};
  return fold(low_of(low), add(outer, shifted((u64)a0 * a1, 1)));
}

INLINE Element seventh_power_plus(Element x, Addend addend) {
  Element x2 = square(x);
  return multiply_plus(square(x2), multiply(x2, x), addend);
}

INLINE Element seventh_power(Element x) { return seventh_power_plus(x, addend_of(0)); }
