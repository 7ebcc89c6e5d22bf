// Rounding and conversion, which every model shares.
//
// A model judges the library, so it calls none of the library's math, conversion, load, store or
// image builtins. These functions work on bits, and with the CPU's own exact instructions.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Stands for any value that an instruction set leaves undefined.
#define JUNK 0xdeadbeefU

// These names are clang's own operations here, and not the library's builtins.
#define ceil __builtin_elementwise_ceil
#define copysign __builtin_elementwise_copysign
#define fabs __builtin_elementwise_abs
#define floor __builtin_elementwise_floor
#define fma __builtin_elementwise_fma
#define fmax __builtin_fmax
#define fmin __builtin_fmin
#define rint __builtin_elementwise_roundeven
#define sqrt __builtin_elementwise_sqrt
#define trunc __builtin_elementwise_trunc

// Converts each lane of a vector as C converts a scalar.
#define CAST(Vector, x) __builtin_convertvector(x, Vector)

// The rounding modes, in the order of the numbers that `llvm.set.rounding` takes.
enum rounding { ROUND_rtz, ROUND_rte, ROUND_rtp, ROUND_rtn };

// A binary floating-point format. Its least normal exponent is 1 - max_exponent.
typedef struct {
  int precision, max_exponent;
} real_format;

#define FORMAT_half ((real_format){11, 15})
#define FORMAT_float ((real_format){24, 127})
#define FORMAT_double ((real_format){53, 1023})

static bool is_finite(double x) { return fabs(x) < INFINITY; }

// Returns 2^n, for n from -1022 to 1023.
static double power_of_two(int n) { return as_double((ulong)(n + 1023) << 52); }

// Returns floor(log2 |x|) for a normal x, and -1023 for zero or a subnormal.
static int exponent_of(double x) { return (int)(as_ulong(x) >> 52 & 0x7ff) - 1023; }

// Returns x 2^n, rounded once. A step down stops 53 bits short of the least exponent, so it rounds
// only where the result is 0 in any case.
static double scale(double x, int n) {
  for (n = min(n, 2200); n > 1023; n -= 1023)
    x *= 0x1p1023;
  for (n = max(n, -2200); n < -1022; n += 969)
    x *= 0x1p-969;
  return x * power_of_two(n);
}

// Returns the fraction f of x = f 2^exponent, with 1/2 <= |f| < 1. Zero, an infinity and NaN are
// their own fraction, with the exponent 0.
static double split(double x, private int *exponent) {
  bool is_subnormal = fabs(x) < DBL_MIN;
  *exponent = is_subnormal ? exponent_of(x * 0x1p64) - 63 : exponent_of(x) + 1;
  if (x == 0 || !is_finite(x))
    *exponent = 0;
  return scale(x, -*exponent);
}

// Replaces a subnormal float by the zero of its sign.
static float flushed(float x) { return fabs(x) < FLT_MIN ? copysign(0.0f, x) : x; }

static double round_to_integral(double x, enum rounding mode) {
  return mode == ROUND_rte   ? rint(x)
         : mode == ROUND_rtz ? trunc(x)
         : mode == ROUND_rtp ? ceil(x)
                             : floor(x);
}

// Returns the distance between the numbers of a format that have the exponent of x.
static double spacing_at(double x, real_format format) {
  return scale(1, max(exponent_of(x), 1 - format.max_exponent) + 1 - format.precision);
}

// Whether a directed rounding takes an inexact number of this sign away from zero.
static bool rounds_away(enum rounding mode, bool is_negative) {
  return mode == (is_negative ? ROUND_rtn : ROUND_rtp);
}

// Rounds x to a number of a format. Past the largest number, a rounding toward zero stays finite.
static double round_to_format(double x, real_format format, enum rounding mode) {
  if (!is_finite(x))
    return x;
  double spacing = spacing_at(x, format), y = round_to_integral(x / spacing, mode) * spacing;
  double largest = (2 - power_of_two(1 - format.precision)) * power_of_two(format.max_exponent);
  if (fabs(y) <= largest)
    return y;
  return copysign(mode == ROUND_rte || rounds_away(mode, x < 0) ? (double)INFINITY : largest, x);
}

// Rounds an integer, given as its sign and its magnitude, to the precision of a format.
static double round_integer(bool is_negative, ulong magnitude, real_format format,
                            enum rounding mode) {
  int dropped = max(64 - __builtin_clzl(magnitude | 1) - format.precision, 0);
  ulong unit = 1UL << dropped, kept = magnitude >> dropped, rest = magnitude & (unit - 1);
  bool is_nearer_above = 2 * rest > unit || (2 * rest == unit && kept % 2 == 1);
  kept += mode == ROUND_rte ? is_nearer_above : rest != 0 && rounds_away(mode, is_negative);
  double y = (double)(long)kept * power_of_two(dropped);
  return is_negative ? -y : y;
}

// Rounds x to a signed integer of so many bits, with saturation. NaN gives 0.
static long to_signed(double x, int bits, enum rounding mode) {
  double whole = round_to_integral(x, mode), end = power_of_two(bits - 1);
  long largest = LONG_MAX >> (64 - bits) % 64;
  return x != x ? 0 : whole >= end ? largest : whole < -end ? -largest - 1 : (long)whole;
}

// Rounds x to an unsigned integer of so many bits, with saturation. NaN gives 0.
static ulong to_unsigned(double x, int bits, enum rounding mode) {
  double whole = round_to_integral(x, mode);
  return whole >= power_of_two(bits) ? ULONG_MAX >> (64 - bits) % 64 : whole > 0 ? (ulong)whole : 0;
}

// A cast between half and double is a call of the library on some CPUs, so these two decode and
// encode the bits. `widen_T` and `narrow_T` are exact, and `narrow_T` takes only numbers of T.
static double widen_half(half x) {
  int bits = as_ushort(x), exponent = bits >> 10 & 31, fraction = bits & 1023;
  double magnitude = exponent == 31  ? as_double(0x7ffUL << 52 | (ulong)fraction << 42)
                     : exponent == 0 ? fraction * 0x1p-24
                                     : (1024 + fraction) * power_of_two(exponent - 25);
  return bits >> 15 ? -magnitude : magnitude;
}

static half narrow_half(double x) {
  int exponent = max(exponent_of(x), -14), top_fraction = (int)(as_ulong(x) >> 42 & 1023);
  int magnitude = x != x          ? 0x7e00 | top_fraction
                  : !is_finite(x) ? 0x7c00
                                  : ((exponent + 14) << 10) + (int)scale(fabs(x), 10 - exponent);
  return as_half((ushort)(as_ulong(x) >> 63 << 15 | magnitude));
}

static double widen_float(float x) { return x; }
static float narrow_float(double x) { return (float)x; }
static double widen_double(double x) { return x; }
static double narrow_double(double x) { return x; }

// The conversions between types, in a mode such as `rte`. One to an integer type saturates.
#define REAL_TO_REAL(From, To, mode, x) \
  narrow_##To(round_to_format(widen_##From(x), FORMAT_##To, ROUND_##mode))
#define REAL_TO_INTEGER(From, To, mode, x) \
  ((To) - 1 < 0 ? (To)to_signed(widen_##From(x), 8 * sizeof(To), ROUND_##mode) \
                : (To)to_unsigned(widen_##From(x), 8 * sizeof(To), ROUND_##mode))
#define INTEGER_TO_REAL(From, To, mode, x) \
  narrow_##To(round_integer((x) < 0, (x) < 0 ? -(ulong)(x) : (ulong)(x), FORMAT_##To, ROUND_##mode))

// x86 has no instruction that rounds a double to a half, so LLVM calls this function for a cast or
// a half fma in the GPU's code. It takes the place of the library's.
half __truncdfhf2(double x) { return REAL_TO_REAL(double, half, rte, x); }
