// a b + c in the fastest way: fused where the target has an FMA, and rounded twice elsewhere. The
// bits therefore differ between targets. It serves only the
// estimates of the correctly rounded tier, and the builtins that docs/library.md exempts from
// giving the same bits everywhere.
#pragma once

#include "base/real.h"

INTERNAL vreal mad(vreal a, vreal b, vreal c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}
