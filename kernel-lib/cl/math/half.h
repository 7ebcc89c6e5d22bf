// The half overloads of the math builtins. A file defines them when it is compiled for float.
//
// They compute in float and round the result to half. The float's error adds at most 2^-13 ULP of a
// half to the 1/2 ULP of that rounding. Float has more than twice the precision of half, so a sum
// or a square root that is correctly rounded in float stays so in half.
#pragma once

#include "base/real.h"

#if WORD_BITS == 32
#include "primitive/floating.h"

INTERNAL vhalf to_half(vfloat x) { return PRIMITIVE(float_to_half_rte)(x); }

#define EXPORT_HALF_UNARY(name) \
  EXPORT vhalf name(vhalf x) { return to_half(name(half_to_float(x))); }

#define EXPORT_HALF_BINARY(name) \
  EXPORT vhalf name(vhalf x, vhalf y) { return to_half(name(half_to_float(x), half_to_float(y))); }

#define EXPORT_HALF_TERNARY(name) \
  EXPORT vhalf name(vhalf x, vhalf y, vhalf z) { \
    return to_half(name(half_to_float(x), half_to_float(y), half_to_float(z))); \
  }

#define EXPORT_HALF_WITH_INT(name) \
  EXPORT vhalf name(vhalf x, vint n) { return to_half(name(half_to_float(x), n)); }

#define FOR_EACH_TYPE(stamp) stamp(float) stamp(half)

#else
#define EXPORT_HALF_UNARY(name)
#define EXPORT_HALF_BINARY(name)
#define EXPORT_HALF_TERNARY(name)
#define EXPORT_HALF_WITH_INT(name)
#define FOR_EACH_TYPE(stamp) stamp(double)
#endif
