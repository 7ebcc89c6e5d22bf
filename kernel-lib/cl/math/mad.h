// a b + c in the quickest way: fused where the processor can, and rounded twice elsewhere. So its
// bits differ by target, and only the builtins that are exempt from that promise may use it.
#pragma once

#include "base/real.h"

INTERNAL vreal mad(vreal a, vreal b, vreal c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}
