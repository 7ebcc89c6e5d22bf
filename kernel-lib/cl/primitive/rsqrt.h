// The reciprocal square roots of the fast tier, for which a target may have an estimate
// instruction. ELEMENT is float.
#pragma once

#include "base/real.h"

INTERNAL vreal PRIMITIVE(native_rsqrt)(vreal x) { return 1 / __builtin_elementwise_sqrt(x); }

INTERNAL vreal PRIMITIVE(half_rsqrt)(vreal x) { return 1 / __builtin_elementwise_sqrt(x); }
