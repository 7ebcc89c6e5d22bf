// Converts the builtins' coordinate types to vectors of four lanes.
#pragma once

#include "base/vector.h"

// `pad` widens coordinates or a gradient to four lanes, and zeroes all but the first `count`.
#define STAMP(type) \
  OVERLOADED type##4 pad(type x, int count) { return (type##4)(count > 0 ? x : 0, 0, 0, 0); } \
  OVERLOADED type##4 pad(type##2 x, int count) { \
    return (type##4)(x.x, count > 1 ? x.y : 0, 0, 0); \
  } \
  OVERLOADED type##4 pad(type##4 x, int count) { return (int4)(0, 1, 2, 3) < count ? x : 0; }
STAMP(int)
STAMP(float)
#undef STAMP

// Builds a pixel's coord, as image/descriptor.h defines it. The layer of a 1D array moves to the
// third lane.
INTERNAL int4 coord_of(int4 at, int dimensions, int sample) {
  return (int4)(dimensions == 1 ? at.xzy : at.xyz, sample);
}
