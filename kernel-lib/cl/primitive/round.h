// Rounding to an integral value in floating-point format, in each rounding mode.
#pragma once

#include "primitive/fma.h"

// For |x| < 2^MANTISSA_BITS, adding and subtracting that power rounds to the nearest integer, and a
// larger x is integral already. The directed modes then correct that integer by 1 if they must.
INTERNAL vreal portable_round(vreal x, enum rounding mode) {
  vreal a = fabs(x);
  vreal nearest = a < POW2(MANTISSA_BITS) ? (a + POW2(MANTISSA_BITS)) - POW2(MANTISSA_BITS) : a;
  vreal y = copysign(nearest, x);
  switch (mode) {
  case ROUND_rte:
    return y;
  case ROUND_rtz:
    return copysign(nearest > a ? nearest - 1 : nearest, x);
  case ROUND_rtp:
    return copysign(y < x ? y + 1 : y, x);
  case ROUND_rtn:
    return y > x ? y - 1 : y;
  }
}

#define round_to_integral(mode, x) PRIMITIVE(round_, ELEMENT, mode)(x)

#define STAMP(mode) \
  INTERNAL vreal PRIMITIVE(round_, ELEMENT, mode)(vreal x) { \
    return portable_round(x, ROUND##mode); \
  }
FOR_EACH_ROUNDING(STAMP)
#undef STAMP

// Whether x has no fraction. This is also true of the infinities.
INTERNAL vmask is_integral(vreal x) { return round_to_integral(_rte, x) == x; }

// Reduces a >= 0 exactly to [-1, 1], modulo 2. Infinity gives NaN.
INTERNAL vreal reduce_modulo_2(vreal a) { return fma(round_to_integral(_rte, 0.5f * a), -2, a); }
