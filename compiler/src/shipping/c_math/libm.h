// What the C library's own names need beyond libclforge_math's. A program that calls sinf may be in
// any floating-point state, and may read errno and the exception flags afterwards.
#pragma once

#include "support.h"

int *__errno_location(void);

enum { EDOM = 33, ERANGE = 34 };

// What an infinite or a zero result means, for finite arguments.
enum range {
  // An infinity is a pole at 0 or 1 in magnitude, and otherwise an overflow. A zero is exact.
  EXACT_ZEROS,
  // As above, but a zero for arguments that are not zero is an underflow.
  UNDERFLOWS,
  // Every infinity is a pole, and a zero is exact.
  POLES
};

static void raise_by_dividing(float a, float b, int error) {
  volatile float dividend = a;
  dividend /= b;
  *__errno_location() = error;
}

// Sets errno and raises the exception that C asks for, if y is an error. A function of one argument
// gives it as both a and b.
__attribute__((cold)) static void report(double y, double a, double b, enum range range) {
  if (__builtin_isnan(y) && !__builtin_isnan(a) && !__builtin_isnan(b))
    raise_by_dividing(0, 0, EDOM);
  if (!__builtin_isfinite(a) || !__builtin_isfinite(b))
    return;
  if (__builtin_isinf(y)) {
    int is_pole = range == POLES || a == 0 || __builtin_fabs(a) == 1;
    raise_by_dividing(0x1p100F, is_pole ? 0 : 0x1p-100F, ERANGE);
  }
  if (y == 0 && a != 0 && b != 0 && range == UNDERFLOWS)
    raise_by_dividing(0x1p-100F, 0x1p100F, ERANGE);
}
