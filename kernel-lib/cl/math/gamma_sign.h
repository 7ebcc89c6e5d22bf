// The poles and the sign of the gamma function.
#pragma once

#include "primitive/round.h"

INTERNAL vmask is_pole(vreal x) { return (x <= 0) & is_integral(x); }

// Gamma is negative where the floor of x is negative and odd.
INTERNAL vmask gamma_is_negative(vreal x) {
  return (x < 0) & !is_integral(0.5f * round_to_integral(_rtn, x));
}

// The sign that lgamma_r stores, which is 0 at the poles and for NaN.
INTERNAL vint gamma_sign(vreal x) {
  return CAST(vint, is_pole(x) | is_nan(x) ? (vmask)0
                    : gamma_is_negative(x) ? (vmask)-1
                                           : (vmask)1);
}
