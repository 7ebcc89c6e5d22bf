// What the exponentials share: a result in the form 2^n p, with p near 1, and how it is scaled.
#pragma once

#include "fitted/constants.h"
#include "fitted/exp.h"
#include "math/polynomial.h"

// While |log2(result)| stays below this, the result is a normal number.
#define NORMAL_LIMIT (EXPONENT_BIAS - 2)
// Beyond this it is 0 or infinite, and up to it `scale` can still form its two factors.
#define SATURATION_LIMIT (2 * (EXPONENT_BIAS - 4))

typedef struct {
  vreal p;
  vreal shifted_n; // n + ROUNDER
} scaled;

// For a normal result: adds n to the exponent field.
INTERNAL vreal scale_normal(scaled y) {
  return from_bits(bits(y.p) + (bits(y.shifted_n) << MANTISSA_BITS));
}

// For any result. A subnormal one is rounded again, at twice the step or more, which halves the
// error of p and adds half a step.
INTERNAL vreal scale_any(scaled y) {
  return scale(y.p, AS(vmask, bits(y.shifted_n) - bits(ROUNDER)));
}
