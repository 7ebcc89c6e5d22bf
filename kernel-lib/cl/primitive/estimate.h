// The device's own division and square root, on targets where they may be several ULP off. The
// pragma sets LLVM's `arcp` flag, which tells clforge's compiler not to replace them by correctly
// rounded routines.
#pragma once

#include "base/real.h"

INTERNAL vreal div_estimate(vreal a, vreal b) {
#pragma clang fp reciprocal(on)
  return a / b;
}

INTERNAL vreal sqrt_estimate(vreal x) {
#pragma clang fp reciprocal(on)
  return __builtin_elementwise_sqrt(x);
}
