// What the compiler puts in place of the operations whose rounding Vulkan leaves open. WIDTH is 1.
//
// The device's own quotient or root is an estimate, which may be 16 ULP off. The remainder is then
// small enough to be exact in integers that wrap around, and gives the correction.
#include "primitive/estimate.h"
#include "primitive/fma.h"

#define HELPER __attribute__((weak))
#define ROUNDED(name) JOIN(__clforge_rounded_, name, _, ELEMENT)
#define UNIT HIDDEN_BIT
#define INFINITE (SIGN_BIT - UNIT)

HELPER real ROUNDED(fma)(real a, real b, real c) { return fma_portably(a, b, c); }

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
  int of_a, of_b;
  word x = mantissa(a, &of_a), y = mantissa(b, &of_b);
  int biased = of_a - of_b - (x < y) + EXPONENT_BIAS;
  x = x < y ? 2 * x : x;

  // q becomes the floor of 2 UNIT x / y, which has one bit more than the result.
  real divisor = (real)(vmask)y;
  word q = (vmask)(rough_quotient((real)(vmask)x, divisor) * (real)(2 * UNIT));
  vmask rest = (vmask)(x * 2 * UNIT - q * y);
  vmask steps = (vmask)rough_quotient((real)rest, divisor);
  rest -= steps * (vmask)y;
  // The count of steps was rounded, and then cut toward zero.
  vmask more = (rest >= (vmask)y) - (rest < 0) - (rest < -(vmask)y);
  q += steps + more;
  bool is_inexact = rest != more * (vmask)y;

  int dropped = __builtin_elementwise_min(biased < 1 ? 2 - biased : 1, MANTISSA_BITS + 3);
  word kept = q >> dropped, half_step = (word)1 << (dropped - 1);
  bool rises = (q & half_step) != 0 && (is_inexact || (q & (half_step - 1)) != 0 || (kept & 1));
  word raw = (word)(biased < 1 ? 0 : biased - 1) * UNIT + kept + rises;
  raw = biased > 2 * EXPONENT_BIAS ? INFINITE : raw;

  // With a zero, an infinity or a NaN, only the sign of any other number counts.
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
  real estimate = rough_root((real)(vmask)x * (real)UNIT);
  word s = (vmask)estimate;
  s += (vmask)rough_quotient((real)(vmask)(x * UNIT - s * s), 2 * estimate);
  vmask rest = (vmask)(x * UNIT - s * s);
  s += (vmask)((rest > (vmask)s) - (rest <= -(vmask)s));

  word raw = (word)((exponent >> 1) + EXPONENT_BIAS - 1) * UNIT + s;
  return bits(a) > SIGN_BIT ? (real)NAN : is_special(a) ? a + a : from_bits(raw);
}
