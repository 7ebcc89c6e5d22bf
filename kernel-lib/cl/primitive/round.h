// Rounding to a whole number.
#pragma once

#include "base/real.h"

// Below 2^MANTISSA_BITS, adding that power drops the fraction. From there on there is none.
INTERNAL vreal round_portably(vreal x, enum rounding mode) {
  vreal a = magnitude(x);
  vreal nearest = a < POW2(MANTISSA_BITS) ? (a + POW2(MANTISSA_BITS)) - POW2(MANTISSA_BITS) : a;
  vreal y = with_sign_of(nearest, x);
  switch (mode) {
  case ROUND_rte:
    return y;
  case ROUND_rtz:
    return with_sign_of(nearest > a ? nearest - 1 : nearest, x);
  case ROUND_rtp:
    return with_sign_of(y < x ? y + 1 : y, x);
  case ROUND_rtn:
    return y > x ? y - 1 : y;
  }
}

#define round_to_whole(mode, x) PRIMITIVE(round_, ELEMENT, mode)(x)

#define STAMP(mode) \
  INTERNAL vreal PRIMITIVE(round_, ELEMENT, mode)(vreal x) { \
    return round_portably(x, ROUND##mode); \
  }
FOR_EACH_ROUNDING(STAMP)
#undef STAMP

// Infinities are whole too.
INTERNAL vmask is_whole(vreal x) { return round_to_whole(_rte, x) == x; }
