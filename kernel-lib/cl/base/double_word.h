// Unevaluated sums hi + lo, and the error-free additions that make them.
#pragma once

#include "base/real.h"

typedef struct {
  vreal hi, lo;
} double_word;

// a + b exactly (Knuth).
INTERNAL double_word two_sum(vreal a, vreal b) {
  vreal sum = a + b;
  vreal b_part = sum - a;
  return (double_word){sum, (a - (sum - b_part)) + (b - b_part)};
}

// a + b exactly, if a is a multiple of the last place of b, as it is when |a| >= |b| (Dekker).
INTERNAL double_word fast_two_sum(vreal a, vreal b) {
  vreal sum = a + b;
  return (double_word){sum, (a - sum) + b};
}
