// Correctly rounded fma, division and square root. The compiler calls these in place of the
// operations whose rounding Vulkan leaves open. WIDTH is 1.
//
// The device's own quotient or root is an estimate, which may be 16 ULP off. Its remainder is still
// small enough to fit in a word, so wrapping integer arithmetic computes it exactly, and it gives
// the correction.
#include "primitive/estimate.h"
#include "primitive/fma.h"

#define HELPER __attribute__((weak))
#define ROUNDED(name) JOIN(__clforge_rounded_, name, _, ELEMENT)
#define UNIT HIDDEN_BIT
#define INFINITE (SIGN_BIT - UNIT)

HELPER real ROUNDED(fma)(real a, real b, real c) { return portable_fma(a, b, c); }

// Whether x is zero, infinite or NaN.
INTERNAL bool is_special(real x) { return (bits(x) & ~SIGN_BIT) - 1 >= INFINITE - 1; }

// |x| = mantissa 2^(exponent - MANTISSA_BITS), with UNIT <= mantissa < 2 UNIT, unless x is special.
INTERNAL word mantissa(real x, private int *exponent) {
  word raw = bits(x) & ~SIGN_BIT;
  bool is_tiny = raw < UNIT;
  raw = is_tiny ? bits((real)(vmask)raw) : raw;
  *exponent = (int)(raw >> MANTISSA_BITS) -
              (is_tiny ? 2 * EXPONENT_BIAS + MANTISSA_BITS - 1 : EXPONENT_BIAS);
  return (raw & (UNIT - 1)) | UNIT;
}

HELPER real ROUNDED(quotient)(real a, real b) {
  int exponent_a, exponent_b;
  word x = mantissa(a, &exponent_a), y = mantissa(b, &exponent_b);
  int biased = exponent_a - exponent_b - (x < y) + EXPONENT_BIAS;
  x = x < y ? 2 * x : x;

  // q becomes the floor of 2 UNIT x / y, which has one bit more than the result.
  real divisor = (real)(vmask)y;
  word q = (vmask)(div_estimate((real)(vmask)x, divisor) * (real)(2 * UNIT));
  vmask remainder = (vmask)(x * 2 * UNIT - q * y);
  vmask steps = (vmask)div_estimate((real)remainder, divisor);
  remainder -= steps * (vmask)y;
  // `steps` is itself an estimate, and was truncated toward zero, so it may need a last correction.
  vmask more = (remainder >= (vmask)y) - (remainder < 0) - (remainder < -(vmask)y);
  q += steps + more;
  bool is_inexact = remainder != more * (vmask)y;

  // Round to nearest even. A normal result drops one bit of q, and a subnormal one drops more.
  int dropped = __builtin_elementwise_min(biased < 1 ? 2 - biased : 1, MANTISSA_BITS + 3);
  word kept = q >> dropped, half_step = (word)1 << (dropped - 1);
  bool rounds_up = (q & half_step) != 0 && (is_inexact || (q & (half_step - 1)) != 0 || (kept & 1));
  word raw = (word)(biased < 1 ? 0 : biased - 1) * UNIT + kept + rounds_up;
  raw = biased > 2 * EXPONENT_BIAS ? INFINITE : raw;

  // If one operand is zero, infinite or NaN, only the sign of a finite non-zero one matters.
  word sign = (bits(a) ^ bits(b)) & SIGN_BIT, size = bits(b) & ~SIGN_BIT;
  word inverse = !is_special(b) ? bits(1) : size > INFINITE ? size : INFINITE - size;
  word special = bits(a * from_bits(inverse)) & ~SIGN_BIT;
  return from_bits(sign | (is_special(a) || is_special(b) ? special : raw));
}

HELPER real ROUNDED(root)(real a) {
  int exponent;
  word x = mantissa(a, &exponent);
  x <<= exponent & 1;

  // s becomes the nearest integer to the root of UNIT x, where -s < UNIT x - s^2 <= s.
  real estimate = sqrt_estimate((real)(vmask)x * (real)UNIT);
  word s = (vmask)estimate;
  s += (vmask)div_estimate((real)(vmask)(x * UNIT - s * s), 2 * estimate);
  vmask remainder = (vmask)(x * UNIT - s * s);
  s += (vmask)((remainder > (vmask)s) - (remainder <= -(vmask)s));

  word raw = (word)((exponent >> 1) + EXPONENT_BIAS - 1) * UNIT + s;
  return bits(a) > SIGN_BIT ? (real)NAN : is_special(a) ? a + a : from_bits(raw);
}
