// sin(pi x) for the correctly rounded tier. For |t| up to just over 1/2, sin(pi t) = t
// CR_SINPI(t^2).
#pragma once

#include "cr/estimate.h"
#include "primitive/round.h"

INTERNAL wide sinpi_of_fraction(wide t) { return w_odd_polynomial(t, CR_SINPI); }

// Returns sin(pi a) for a >= 0, by a reflection about 1/2 or -1/2. An integer gives +0.
INTERNAL wide sinpi_of(vfloat a) {
  vfloat reduced = reduce_modulo_2(a);
  return sinpi_of_fraction(widen(select_max(select_min(reduced, 1 - reduced), -1 - reduced)));
}
