// Defines the builtin cr_NAME for float and half. NAME_estimate is described in cr/estimate.h.
// NAME_accurate computes in float128, for finite arguments that have no prescribed result.
//
// The including file defines NAME, and for a second argument one of SECOND_IS_REAL and
// SECOND_IS_INT. This file undefines them.
#include "cr/accurate/float128.h"
#include "cr/estimate.h"
#include "math/half.h"

#if defined(SECOND_IS_REAL)
#define AND(...) , __VA_ARGS__
#define SECOND float
#define HALF_SECOND half
#define FROM_HALF_SECOND half_to_float
#elif defined(SECOND_IS_INT)
#define AND(...) , __VA_ARGS__
#define SECOND int
#define HALF_SECOND int
#define FROM_HALF_SECOND
#else
#define AND(...)
#endif

// Returns the bits of one correctly rounded result.
SLOW_PATH uint JOIN(NAME, _bits)(bool is_half, float x AND(SECOND y)) {
  return f128_round(JOIN(NAME, _accurate)(f128_of(x) AND(f128_of(y))), is_half);
}

SLOW_PATH vfloat JOIN(NAME, _general)(vfloat x AND(VECTOR(SECOND) y)) {
  estimate general = JOIN(NAME, _estimate)(x AND(y), true);
#ifndef SECOND
  general = with_special(general, is_nan(x), x + x);
#endif
  rounded z = round_general(general);
  if (any_lane(z.is_doubtful))
#pragma nounroll
    for (int i = 0; i < WIDTH; i++)
      if (LANE(z.is_doubtful, i))
        LANE(z.value, i) = AS(float, JOIN(NAME, _bits)(false, LANE(x, i) AND(LANE(y, i))));
  return z.value;
}

EXPORT vfloat JOIN(_cl_cr_, NAME)(vfloat x AND(VECTOR(SECOND) y)) {
  rounded z = round_fast(JOIN(NAME, _estimate)(x AND(y), false));
  if (any_lane(z.is_doubtful))
    return JOIN(NAME, _general)(x AND(y));
  return z.value;
}

// Rounding the float result again is right unless that lies exactly between two halves.
EXPORT vhalf JOIN(_cl_cr_, NAME)(vhalf half_x AND(VECTOR(HALF_SECOND) half_y)) {
  vfloat x = half_to_float(half_x);
#ifdef SECOND
  VECTOR(SECOND) y = FROM_HALF_SECOND(half_y);
#endif
  vfloat first = JOIN(_cl_cr_, NAME)(x AND(y));
  vushort z = AS(vushort, to_half(first));
  vint is_doubtful = may_be_half_midpoint(first);
  if (any_lane(is_doubtful))
#pragma nounroll
    for (int i = 0; i < WIDTH; i++)
      if (LANE(is_doubtful, i))
        LANE(z, i) = (ushort)JOIN(NAME, _bits)(true, LANE(x, i) AND(LANE(y, i)));
  return AS(vhalf, z);
}

#undef NAME
#undef AND
#undef SECOND
#undef HALF_SECOND
#undef FROM_HALF_SECOND
#undef SECOND_IS_REAL
#undef SECOND_IS_INT
