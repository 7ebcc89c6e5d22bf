// The divisions of 128-bit integers that LLVM calls. In OpenCL C, clang gives `long long` and the
// suffix LL 128 bits. The divisor is never 0.

typedef unsigned long u64;
typedef unsigned __int128 u128;

// One step of long division in base 2^32 (Knuth's Algorithm D). The top bit of `divisor` is set,
// and `*remainder` is less than it. So dividing by its upper half estimates the digit: never too
// small, and only slightly too large.
static u64 next_digit(u64 *remainder, unsigned digit, u64 divisor) {
  u128 part = (u128)*remainder << 32 | digit;
  u64 quotient = *remainder / (divisor >> 32);
  while ((u128)quotient * divisor > part)
    quotient--;
  *remainder = (u64)part - quotient * divisor;
  return quotient;
}

// Divides by one word. The upper word of `dividend` is less than `divisor`, so the quotient fits in
// a word.
static u64 divide_by_word(u128 dividend, u64 divisor) {
  int shift = __builtin_clzl(divisor);
  dividend <<= shift;
  u64 remainder = dividend >> 64;
  u64 upper = next_digit(&remainder, dividend >> 32, divisor << shift);
  return upper << 32 | next_digit(&remainder, dividend, divisor << shift);
}

static __attribute__((noinline)) u128 divide_long(u128 a, u128 b) {
  u64 high = a >> 64;
  if (b >> 64 == 0) {
    u128 remainder = (u128)(high % (u64)b) << 64 | (u64)a;
    return (u128)(high / (u64)b) << 64 | divide_by_word(remainder, b);
  }
  // The quotient has at most 64 bits, so an estimate from the top 64 bits of b is at most 2 too
  // large.
  int shift = 64 - __builtin_clzl(b >> 64);
  u64 estimate = divide_by_word(a >> shift, b >> shift);
  u64 quotient = estimate < 2 ? 0 : estimate - 2;
  for (u128 remainder = a - quotient * b; remainder >= b; remainder -= b)
    quotient++;
  return quotient;
}

// Most programs expect LL to mean 64 bits, so operands that fit in 64 bits have a fast path.
static u128 divide(u128 a, u128 b) { return (a | b) >> 64 ? divide_long(a, b) : (u64)a / (u64)b; }

static u128 unsigned_abs(__int128 x) { return x < 0 ? -(u128)x : (u128)x; }

u128 __udivti3(u128 a, u128 b) { return divide(a, b); }

u128 __umodti3(u128 a, u128 b) { return a - divide(a, b) * b; }

u128 __divti3(__int128 a, __int128 b) {
  u128 quotient = divide(unsigned_abs(a), unsigned_abs(b));
  return (a < 0) != (b < 0) ? -quotient : quotient;
}

u128 __modti3(__int128 a, __int128 b) { return a - __divti3(a, b) * b; }
