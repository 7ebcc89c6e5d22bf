// The half overloads of the math builtins, which the float unit of each file also defines.
//
// They compute in float and round once more. That adds at most 2^-13 of a half's last place to the
// 1/2 of the rounding. A float has over twice the digits, so a sum or a square root that is
// correctly rounded in float stays so in half.
#pragma once

#include "base/real.h"

#if WORD_BITS == 32
#include "primitive/floating.h"

#define EXPORT_HALF_UNARY(name) \
  EXPORT vhalf name(vhalf x) { return PRIMITIVE(float_to_half_rte)(name(half_to_float(x))); }

#define EXPORT_HALF_BINARY(name) \
  EXPORT vhalf name(vhalf x, vhalf y) { \
    return PRIMITIVE(float_to_half_rte)(name(half_to_float(x), half_to_float(y))); \
  }

#else
#define EXPORT_HALF_UNARY(name)
#define EXPORT_HALF_BINARY(name)
#endif
