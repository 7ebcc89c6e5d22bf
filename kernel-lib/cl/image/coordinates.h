// From the coordinates that builtins take to four lanes.
#pragma once

#include "base/vector.h"

// Coordinates or a gradient with four lanes, of which those past the first `count` are 0.
#define STAMP(type) \
  INTERNAL EXPORT type##4 pad(type x, int count) { return (type##4)(count > 0 ? x : 0, 0, 0, 0); } \
  INTERNAL EXPORT type##4 pad(type##2 x, int count) { \
    return (type##4)(x.x, count > 1 ? x.y : 0, 0, 0); \
  } \
  INTERNAL EXPORT type##4 pad(type##4 x, int count) { return (int4)(0, 1, 2, 3) < count ? x : 0; }
STAMP(int)
STAMP(float)
#undef STAMP

// The layer of a 1D array moves to the third lane.
INTERNAL int4 place_of(int4 at, int dimensions, int sample) {
  return (int4)(dimensions == 1 ? at.xzy : at.xyz, sample);
}
