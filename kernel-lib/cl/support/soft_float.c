// The floating-point operations that LLVM calls for types which a CPU lacks: binary128, which clang
// gives `long double` and the suffix L in OpenCL C; bfloat16; and conversions of 128-bit integers.
// Each rounds once, to nearest even. The names use GCC's machine modes, such as sf for float.

typedef _Bool bool;

#define CORE static __attribute__((noinline))

typedef unsigned long u64;
typedef unsigned __int128 u128;

typedef __bf16 bf;
typedef _Float16 hf;
typedef float sf;
typedef double df;
#ifdef __x86_64__
typedef __float128 tf;
#else
typedef long double tf;
#endif

struct format {
  int exponent_bits;
  int fraction_bits;
};

// An unpacked number. A finite one is significand * 2^exponent. The significand's lowest bit is a
// sticky bit: it is set if any bits have been dropped, which keeps the rounding right.
struct number {
  enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
  bool is_negative;
  int exponent;
  u128 significand;
};

static const struct number nan = {.kind = NOT_A_NUMBER};

static int bias(struct format format) { return (1 << (format.exponent_bits - 1)) - 1; }

static int top_bit(u128 x) { return 127 - __builtin_clzg(x); }

static bool is_zero(struct number x) { return x.kind == FINITE && x.significand == 0; }

// Returns x >> count, with the lowest bit set if any set bit was shifted out.
static u128 shift_sticky(u128 x, int count) {
  return count > 127 ? x != 0 : x >> count | (x >> count << count != x);
}

CORE struct number unpack(u128 bits, struct format format) {
  int all_ones = 2 * bias(format) + 1;
  int field = (int)(bits >> format.fraction_bits) & all_ones;
  u128 hidden = (u128)1 << format.fraction_bits;
  u128 fraction = bits & (hidden - 1);
  struct number x = {
      .is_negative = bits >> (format.exponent_bits + format.fraction_bits),
      .exponent = (field == 0 ? 1 : field) - bias(format) - format.fraction_bits,
      .significand = field == 0 ? fraction : hidden | fraction,
  };
  if (field == all_ones)
    x.kind = fraction == 0 ? INFINITE : NOT_A_NUMBER;
  return x;
}

CORE u128 pack(struct number x, struct format format) {
  int all_ones = 2 * bias(format) + 1;
  u128 sign = (u128)x.is_negative << (format.exponent_bits + format.fraction_bits);
  u128 infinity = sign | (u128)all_ones << format.fraction_bits;
  if (x.kind == NOT_A_NUMBER)
    return infinity | (u128)1 << (format.fraction_bits - 1);
  if (is_zero(x))
    return sign;
  int field = top_bit(x.significand | 1) + x.exponent + bias(format);
  if (x.kind == INFINITE || field >= all_ones)
    return infinity;
  field = field < 1 ? 1 : field;
  // Shift to quarters of an ULP, which leaves a round bit and a sticky bit below the result.
  int shift = field - bias(format) - format.fraction_bits - 2 - x.exponent;
  // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): the top bit moves to at most bit 114.
  u128 quarters = shift < 0 ? x.significand << -shift : shift_sticky(x.significand, shift);
  u128 rounded = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
  // The hidden bit, and a carry out of the rounding, each add 1 to the exponent's field.
  return sign | (((u128)(field - 1) << format.fraction_bits) + rounded);
}

#define FORMAT(type, word, ...) \
  union type##_bits { \
    type value; \
    word bits; \
  }; \
  __attribute__((unused)) static struct number from_##type(type x) { \
    return unpack((union type##_bits){x}.bits, (struct format){__VA_ARGS__}); \
  } \
  static type to_##type(struct number x) { \
    return (union type##_bits){.bits = pack(x, (struct format){__VA_ARGS__})}.value; \
  }
FORMAT(bf, unsigned short, 8, 7)
FORMAT(hf, unsigned short, 5, 10)
FORMAT(sf, unsigned, 8, 23)
FORMAT(df, u64, 11, 52)
FORMAT(tf, u128, 15, 112)

// Moves the top bit of a finite number that is not zero up to bit `top`.
static struct number normalise(struct number x, int top) {
  int shift = top - top_bit(x.significand);
  x.significand <<= shift;
  x.exponent -= shift;
  return x;
}

CORE struct number add(struct number a, struct number b) {
  bool subtracts = a.is_negative != b.is_negative;
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER ||
      (a.kind == INFINITE && b.kind == INFINITE && subtracts))
    return nan;
  if (is_zero(a) && is_zero(b))
    return a.is_negative ? b : a;
  if (a.kind == INFINITE || is_zero(b))
    return a;
  if (b.kind == INFINITE || is_zero(a))
    return b;
  a = normalise(a, 126);
  b = normalise(b, 126);
  bool a_leads = a.exponent != b.exponent ? a.exponent > b.exponent : a.significand > b.significand;
  struct number sum = a_leads ? a : b;
  struct number other = a_leads ? b : a;
  u128 aligned = shift_sticky(other.significand, sum.exponent - other.exponent);
  sum.significand += subtracts ? -aligned : aligned;
  sum.is_negative &= sum.significand != 0;
  return sum;
}

CORE struct number multiply(struct number a, struct number b) {
  bool is_infinite = a.kind == INFINITE || b.kind == INFINITE;
  bool has_zero = is_zero(a) || is_zero(b);
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER || (is_infinite && has_zero))
    return nan;
  struct number product = {.kind = is_infinite ? INFINITE : FINITE,
                           .is_negative = a.is_negative != b.is_negative};
  if (is_infinite || has_zero)
    return product;
  // With 127 bits in each factor, the sum of the two middle products fits.
  a = normalise(a, 126);
  b = normalise(b, 126);
  u128 low = (u128)(u64)a.significand * (u64)b.significand;
  u128 middle = (a.significand >> 64) * (u64)b.significand +
                (b.significand >> 64) * (u64)a.significand + (low >> 64);
  u128 high = (a.significand >> 64) * (b.significand >> 64) + (middle >> 64);
  product.significand = high | ((u64)(middle | low) != 0);
  product.exponent = a.exponent + b.exponent + 128;
  return product;
}

CORE struct number divide(struct number a, struct number b) {
  enum { DIGITS = 120 };
  bool is_infinite = a.kind == INFINITE || is_zero(b);
  bool vanishes = b.kind == INFINITE || is_zero(a);
  if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER || (is_infinite && vanishes))
    return nan;
  struct number quotient = {.kind = is_infinite ? INFINITE : FINITE,
                            .is_negative = a.is_negative != b.is_negative};
  if (is_infinite || vanishes)
    return quotient;
  a = normalise(a, 126);
  b = normalise(b, 126);
  u128 remainder = a.significand;
  for (int i = 0; i < DIGITS; i++) {
    bool digit = remainder >= b.significand;
    quotient.significand = quotient.significand << 1 | digit;
    remainder = (digit ? remainder - b.significand : remainder) << 1;
  }
  quotient.significand |= remainder != 0;
  quotient.exponent = a.exponent - b.exponent - (DIGITS - 1);
  return quotient;
}

tf __addtf3(tf a, tf b) { return to_tf(add(from_tf(a), from_tf(b))); }
tf __subtf3(tf a, tf b) { return to_tf(add(from_tf(a), from_tf(-b))); }
tf __multf3(tf a, tf b) { return to_tf(multiply(from_tf(a), from_tf(b))); }
tf __divtf3(tf a, tf b) { return to_tf(divide(from_tf(a), from_tf(b))); }

long __unordtf2(tf a, tf b) {
  return from_tf(a).kind == NOT_A_NUMBER || from_tf(b).kind == NOT_A_NUMBER;
}

// Maps a number to an integer with the same ordering. Both zeros map to 0.
static __int128 rank(tf x) {
  u128 bits = (union tf_bits){x}.bits;
  __int128 magnitude = (__int128)(bits << 1 >> 1);
  return bits >> 127 ? -magnitude : magnitude;
}

// Returns the sign of a - b, or `if_unordered` if either is NaN.
CORE long compare(tf a, tf b, long if_unordered) {
  return __unordtf2(a, b) ? if_unordered : (rank(a) > rank(b)) - (rank(a) < rank(b));
}

long __eqtf2(tf a, tf b) { return compare(a, b, 1); }
long __netf2(tf a, tf b) { return compare(a, b, 1); }
long __lttf2(tf a, tf b) { return compare(a, b, 1); }
long __letf2(tf a, tf b) { return compare(a, b, 1); }
long __gttf2(tf a, tf b) { return compare(a, b, -1); }
long __getf2(tf a, tf b) { return compare(a, b, -1); }

#define CONVERT(verb, from, to) \
  to __##verb##from##to##2(from x) { return to_##to(from_##from(x)); }
CONVERT(extend, hf, tf)
CONVERT(extend, sf, tf)
CONVERT(extend, df, tf)
CONVERT(trunc, tf, hf)
CONVERT(trunc, tf, sf)
CONVERT(trunc, tf, df)
CONVERT(trunc, sf, bf)
CONVERT(trunc, df, bf)
CONVERT(trunc, tf, bf)

// Converts to an integer, rounding toward zero, modulo 2^128. LLVM's own code handles values that
// are out of range.
CORE u128 to_integer(struct number x) {
  if (x.exponent < -127 || x.exponent > 127)
    return 0;
  u128 integral = x.exponent < 0 ? x.significand >> -x.exponent : x.significand << x.exponent;
  return x.is_negative ? -integral : integral;
}

static struct number from_signed(__int128 n) {
  return (struct number){.is_negative = n < 0, .significand = n < 0 ? -(u128)n : (u128)n};
}

static struct number from_unsigned(u128 n) { return (struct number){.significand = n}; }

#define INTEGERS(real, letters, type) \
  type __fix##real##letters(real x) { return (type)to_integer(from_##real(x)); } \
  unsigned type __fixuns##real##letters(real x) { return to_integer(from_##real(x)); } \
  real __float##letters##real(type n) { return to_##real(from_signed(n)); } \
  real __floatun##letters##real(unsigned type n) { return to_##real(from_unsigned(n)); }
INTEGERS(tf, si, int)
INTEGERS(tf, di, long)
INTEGERS(tf, ti, __int128)
INTEGERS(df, ti, __int128)
INTEGERS(sf, ti, __int128)
INTEGERS(hf, ti, __int128)
