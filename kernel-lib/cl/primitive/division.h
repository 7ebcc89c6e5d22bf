// Correctly rounded division and square root. The library uses these in place of `/` and `sqrt`,
// whose rounding some targets leave open.
//
// The tame forms are for operands that need no test of their range. `Primitive` in the catalog says
// which those are.
#pragma once

#include "base/real.h"

INTERNAL vreal rounded_quotient(vreal a, vreal b) { return a / b; }
INTERNAL vreal rounded_root(vreal x) { return __builtin_elementwise_sqrt(x); }

INTERNAL vreal PRIMITIVE(tame_quotient_, ELEMENT)(vreal a, vreal b) { return a / b; }
INTERNAL vreal PRIMITIVE(tame_root_, ELEMENT)(vreal x) { return __builtin_elementwise_sqrt(x); }

#define tame_quotient PRIMITIVE(tame_quotient_, ELEMENT)
#define tame_root PRIMITIVE(tame_root_, ELEMENT)
