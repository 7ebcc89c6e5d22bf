// The divisions of 128-bit integers that LLVM calls. In OpenCL C, clang gives `long long` and the
// suffix LL that many bits. No divisor is 0.

typedef unsigned long u64;
typedef unsigned __int128 u128;

// One step of long division in base 2^32. The top bit of `divisor` is set, and `*rest` is below it.
// So the quotient by its upper half is never too small, and only a few too large.
static u64 next_digit(u64 *rest, unsigned digit, u64 divisor) {
  u128 part = (u128)*rest << 32 | digit;
  u64 quotient = *rest / (divisor >> 32);
  while ((u128)quotient * divisor > part)
    quotient--;
  *rest = (u64)part - quotient * divisor;
  return quotient;
}

// The upper word of `dividend` is below `divisor`, so the quotient fits in a word.
static u64 divide_by_word(u128 dividend, u64 divisor) {
  int shift = __builtin_clzl(divisor);
  dividend <<= shift;
  u64 rest = dividend >> 64;
  u64 upper = next_digit(&rest, dividend >> 32, divisor << shift);
  return upper << 32 | next_digit(&rest, dividend, divisor << shift);
}

static __attribute__((noinline)) u128 divide_long(u128 a, u128 b) {
  u64 high = a >> 64;
  if (b >> 64 == 0) {
    u128 rest = (u128)(high % (u64)b) << 64 | (u64)a;
    return (u128)(high / (u64)b) << 64 | divide_by_word(rest, b);
  }
  // The quotient has at most 64 bits, so that by the top 64 bits of b is at most 2 too large.
  int shift = 64 - __builtin_clzl(b >> 64);
  u64 estimate = divide_by_word(a >> shift, b >> shift);
  u64 quotient = estimate < 2 ? 0 : estimate - 2;
  for (u128 rest = a - quotient * b; rest >= b; rest -= b)
    quotient++;
  return quotient;
}

// Most programs mean 64 bits by LL, and stay within them.
static u128 divide(u128 a, u128 b) { return (a | b) >> 64 ? divide_long(a, b) : (u64)a / (u64)b; }

static u128 magnitude(__int128 x) { return x < 0 ? -(u128)x : (u128)x; }

u128 __udivti3(u128 a, u128 b) { return divide(a, b); }

u128 __umodti3(u128 a, u128 b) { return a - divide(a, b) * b; }

u128 __divti3(__int128 a, __int128 b) {
  u128 quotient = divide(magnitude(a), magnitude(b));
  return (a < 0) != (b < 0) ? -quotient : quotient;
}

u128 __modti3(__int128 a, __int128 b) { return a - __divti3(a, b) * b; }
