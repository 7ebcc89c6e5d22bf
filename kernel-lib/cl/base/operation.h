// The binary operations that atomics, reductions and scans apply to scalars. ELEMENT is float, and
// WIDTH is 1.
#pragma once

#include "base/integer.h"
#include "base/type_traits.h"
#include "primitive/floating.h"

enum operation { ADD, SUBTRACT, MULTIPLY, MIN, MAX, AND, OR, XOR };

#define BODY "base/operation.inc"
#include "base/each_scalar.inc"

OVERLOADED bool is_equal(half a, half b) { return half_to_float(a) == half_to_float(b); }

// Half operations are computed in float. Float has more than twice the precision of half, so the
// double rounding gives the correctly rounded result.
OVERLOADED half apply(enum operation operation, half a, half b) {
  return PRIMITIVE(float_to_half_rte)(apply(operation, half_to_float(a), half_to_float(b)));
}

OVERLOADED void set_identity(enum operation operation, private half *x) {
  float wide;
  set_identity(operation, &wide);
  *x = PRIMITIVE(float_to_half_rte)(wide);
}
