// rsqrt, cbrt and hypot. Each computes an approximation, and corrects it with a Newton step whose
// residual comes from an fma.
#include "math/cube_root.h"
#include "math/half.h"
#include "math/dw_arithmetic.h"
#include "math/square_root.h"

// Below this argument a residual would underflow, so the slow paths scale it up first.
#define SMALL POW2(2 * MANTISSA_BITS + 4 - EXPONENT_BIAS)

// Let s = sqrt(x) and y = 1 / s, both rounded. The residuals x - s^2 and 1 - s y are exact, and to
// first order
//
//   1 / sqrt(x) = y (1 + (1 - s y) - (x - s^2) y^2 / 2)
INTERNAL vreal rsqrt_core(vreal x) {
  vreal s = sqrt_in_range(x);
  vreal y = div_rte(1, s);
  return fma(y, fma(fma(-s, s, x) * y, -0.5f * y, fma(-s, y, 1)), y);
}

// Moves a float y that is within an ULP of 1 / sqrt(x) to the nearest one. For the significands X
// of x and M of a midpoint next to y, X M^2 is near a power of two above 2^64. So the low 64 bits
// of that product, read as a signed number, show on which side of the midpoint the exact value
// lies.
INTERNAL vreal round_rsqrt(vreal x, vreal y) {
  vulong significand = CAST(vulong, (bits(unpack(x).mantissa) & MANTISSA_MASK) | HIDDEN_BIT);
  vulong twice = 2 * CAST(vulong, (bits(y) & MANTISSA_MASK) | HIDDEN_BIT);
  vulong is_low = significand * (twice + 1) * (twice + 1) >> 63;
  vulong is_high = ~(significand * (twice - 1) * (twice - 1)) >> 63;
  return from_bits(bits(y) + CAST(vword, is_low) - CAST(vword, is_high));
}

// Returns rsqrt for any x, without an estimate.
SLOW_PATH vreal rsqrt_by_division(vreal x) {
  vmask small = x < SMALL;
  vreal scaled = small ? x * POW2(4 * MANTISSA_BITS) : x, y = rsqrt_core(scaled);
  y = small ? y * POW2(2 * MANTISSA_BITS) : y;
  y = WORD_BITS == 32 ? round_rsqrt(x, y) : y;
  return (scaled >= SMALL) & (x < INFINITY) ? y : div_rte(1, sqrt_rte(x));
}

// Without AVX-512, x86 has no estimate in double, and its divider takes about 20 cycles for a
// square root and a quotient. A vector is faster without it.
#if defined(__AVX2__) && WORD_BITS == 64 && WIDTH >= 4 && ROUGH_RSQRT_BITS == 0
#define AVOIDS_DIVIDER true
#else
#define AVOIDS_DIVIDER false
#endif

// Returns 1 / sqrt(x) to 40 bits, for a positive normal double. Read as an integer, the bits of x
// are nearly its logarithm, so halving and negating them gives y to 4 %. The series of
// `refine_rsqrt`, up to e^3, then gives 16 bits.
INTERNAL vreal rsqrt_by_series(vreal x) {
  vreal y = from_bits(bits(1.0f) + bits(1.0f) / 2 - HIDDEN_BIT / 15 - (bits(x) >> 1));
  vreal e = fma(-x * y, y, 1);
  return refine_rsqrt(x, fma(y * e, fma(fma(e, 0.3125f, 0.375f), e, 0.5f), y));
}

// The error of `rsqrt_core` before it rounds is also below ROOT_MARGIN. So where the rounding test
// passes, both ways give the same bits. In float, every result is correctly rounded.
EXPORT vreal _cl_rsqrt(vreal x) {
  vreal y = AVOIDS_DIVIDER ? rsqrt_by_series(x) : refined_rsqrt(x), e = rsqrt_residual(x, y);
  vreal z = fma(e + ROOT_MARGIN, 0.5f * y, y);
  vmask is_doubtful = z != fma(e - ROOT_MARGIN, 0.5f * y, y);
  if (AVOIDS_DIVIDER)
    is_doubtful |= is_not_positive_normal(x);
  return any_lane(is_doubtful) ? rsqrt_by_division(x) : z;
}

// Returns the cube root of a finite a >= SMALL. With y near a^(-1/3), c = a y^2 approximates the
// root, and a Newton step adds (a - c^3) y^2 / 3.
INTERNAL vreal cbrt_core(vreal a) {
  vreal y = inverse_cbrt(a);
  vreal y_squared = y * y;
  vreal c = a * y_squared;
  double_word square = two_product(c, c);
  return fma(fma(-square.lo, c, fma(-square.hi, c, a)), y_squared * (1 / (real)3), c);
}

SLOW_PATH vreal cbrt_special(vreal a) {
  vreal y = cbrt_core(a * POW2(3 * (MANTISSA_BITS + 2))) * POW2(-(MANTISSA_BITS + 2));
  return (a > 0) & (a < SMALL) ? y : a + a;
}

EXPORT vreal _cl_cbrt(vreal x) {
  vreal a = fabs(x);
  vreal y = cbrt_core(a);
  vmask rare = !((a >= SMALL) & (a < INFINITY));
  if (any_lane(rare))
    y = rare ? cbrt_special(a) : y;
  return copysign(y, x);
}

// Returns sqrt(a^2 + b^2) for a >= b. With h the rounded root of the rounded sum, a Newton step
// adds (a^2 + b^2 - h^2) / (2 h).
INTERNAL vreal hypot_core(vreal a, vreal b) {
  vreal sum = fma(a, a, b * b);
  vreal h = WORD_BITS == 32 ? sqrt_rte(sum) : sqrt_beside_division(sum);
  return fma(fma(b, b, fma(a, a, -sum)) + fma(-h, h, sum), recip_approx(h + h), h);
}

// Between this and its reciprocal, a square and its rounding error are both normal.
#define LARGE POW2(EXPONENT_BIAS / 2 - MANTISSA_BITS - 2)

// Returns hypot for any operands, by scaling both with the exponent of the larger. An infinite
// operand gives infinity even if the other is NaN.
SLOW_PATH vreal hypot_special(vreal x, vreal y) {
  vreal a = select_max(fabs(x), fabs(y));
  vreal b = select_min(fabs(x), fabs(y));
  vmask n = clamp_int(unpack(a).exponent, 1 - EXPONENT_BIAS, EXPONENT_BIAS - 1);
  vreal h = hypot_core(a * pow2(-n), b * pow2(-n)) * pow2(n);
  h = is_nan(x) | is_nan(y) ? x + y : h;
  return (fabs(x) == INFINITY) | (fabs(y) == INFINITY) ? (vreal)INFINITY : h;
}

EXPORT vreal _cl_hypot(vreal x, vreal y) {
  // The operand orders differ, so that a NaN in either argument reaches a or b.
  vreal a = select_max(fabs(x), fabs(y));
  vreal b = select_min(fabs(y), fabs(x));
  vreal h = hypot_core(a, b);
  // The fast path holds for 1 / LARGE < h < LARGE, and h is NaN where a square overflows. The test
  // compares bits, because under a caller's -ffast-math a back end may give a comparison with NaN
  // either answer.
  vmask rare = bits(h) - (bits(1 / LARGE) + 1) >= bits(LARGE) - (bits(1 / LARGE) + 1);
  if (any_lane(rare))
    h = rare ? hypot_special(x, y) : h;
  return h;
}

EXPORT_HALF_UNARY(_cl_rsqrt)
EXPORT_HALF_UNARY(_cl_cbrt)
EXPORT_HALF_BINARY(_cl_hypot)

// Rounding these to half is correct too: neither has a result in float that is a midpoint of
// halves.
#if WORD_BITS == 32
EXPORT vreal _cl_cr_rsqrt(vreal x) { return _cl_rsqrt(x); }

EXPORT vreal _cl_cr_sqrt(vreal x) { return sqrt_rte(x); }
#endif

EXPORT_HALF_UNARY(_cl_cr_rsqrt)
EXPORT_HALF_UNARY(_cl_cr_sqrt)
