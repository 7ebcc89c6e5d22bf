// fabs, copysign, nan and nextafter, which work on the bits of a number.
#include "math/half.h"

EXPORT vreal _cl_fabs(vreal x) { return fabs(x); }

EXPORT vreal _cl_copysign(vreal x, vreal y) { return copysign(x, y); }

// Returns a quiet NaN with the code as its payload.
EXPORT vreal _cl_nan(vword code) {
  return from_bits((code & MANTISSA_MASK) | bits(INFINITY) | HIDDEN_BIT / 2);
}

// What to add to the bits of a non-zero x to move it one ULP toward y.
INTERNAL vmask step_toward(vreal x, vreal y) { return (x < y) == (x > 0) ? (vmask)1 : (vmask)-1; }

EXPORT vreal _cl_nextafter(vreal x, vreal y) {
  vword next = x == 0 ? (bits(y) & SIGN_BIT) | 1 : bits(x) + AS(vword, step_toward(x, y));
  return is_nan(x) | is_nan(y) ? x + y : x == y ? y : from_bits(next);
}

#if WORD_BITS == 32
INTERNAL vuint half_bits(vhalf x) { return CAST(vuint, AS(vushort, x)); }
INTERNAL vhalf half_from_bits(vuint h) { return AS(vhalf, CAST(vushort, h)); }

EXPORT vhalf _cl_nan(vushort code) {
  return half_from_bits((CAST(vuint, code) & ~HALF_SIGN) | HALF_INFINITY | HALF_QUIET);
}

EXPORT vhalf _cl_fabs(vhalf x) { return half_from_bits(half_bits(x) & ~HALF_SIGN); }

EXPORT vhalf _cl_copysign(vhalf x, vhalf y) {
  return half_from_bits((half_bits(x) & ~HALF_SIGN) | (half_bits(y) & HALF_SIGN));
}

EXPORT vhalf _cl_nextafter(vhalf x, vhalf y) {
  vfloat a = half_to_float(x);
  vfloat b = half_to_float(y);
  vuint next =
      a == 0 ? (half_bits(y) & HALF_SIGN) | 1 : half_bits(x) + AS(vuint, step_toward(a, b));
  next = a == b ? half_bits(y) : next;
  return half_from_bits(is_nan(a) | is_nan(b) ? (vuint)(HALF_INFINITY | HALF_QUIET) : next);
}
#endif
