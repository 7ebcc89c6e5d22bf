// The device's own division and square root, on targets where those may be several ULP off. The
// pragma marks them as estimates, which the compiler leaves as they are.
#pragma once

#include "base/real.h"

INTERNAL vreal rough_quotient(vreal a, vreal b) {
#pragma clang fp reciprocal(on)
  return a / b;
}

INTERNAL vreal rough_root(vreal x) {
#pragma clang fp reciprocal(on)
  return __builtin_elementwise_sqrt(x);
}
