// Conversions between ELEMENT, which is float or double, and each integer type.
#pragma once

#include "base/integer.h"
#include "primitive/round.h"

// The largest real that fits in an integer type with `precision` value bits.
INTERNAL real largest_within(int precision) {
  real limit = POW2(precision);
  return precision <= MANTISSA_BITS + 1 ? limit - 1 : AS(real, AS(word, limit) - 1);
}

#define BODY "primitive/integer.inc"
#include "base/each_integer.inc"
