// Correctly rounded division and square root. The library calls these in place of `/` and `sqrt`,
// whose rounding some targets leave open.
//
// `div_rte` and `sqrt_rte` take any operands. The `_in_range` forms let a GPU skip its handling of
// extreme operands, so the caller must keep to these ranges:
//
//   div_in_range(a, b)  b and 1 / b are normal, and a is +0 or far from underflow;
//                       or b is a power of two
//   sqrt_in_range(x)    x is +0, NaN, or finite and far from underflow
#pragma once

#include "base/real.h"

INTERNAL vreal div_rte(vreal a, vreal b) { return a / b; }
INTERNAL vreal sqrt_rte(vreal x) { return __builtin_elementwise_sqrt(x); }

INTERNAL vreal PRIMITIVE(div_in_range_, ELEMENT)(vreal a, vreal b) { return a / b; }
INTERNAL vreal PRIMITIVE(sqrt_in_range_, ELEMENT)(vreal x) { return __builtin_elementwise_sqrt(x); }

#define div_in_range PRIMITIVE(div_in_range_, ELEMENT)
#define sqrt_in_range PRIMITIVE(sqrt_in_range_, ELEMENT)
