// Dot products of four bytes (cl_khr_integer_dot_product). WIDTH is 4.
#include "base/vector.h"

// A sum of four products of bytes cannot overflow an int.
INTERNAL int dot(int4 a, int4 b) { return __builtin_reduce_add(a * b); }

// The first byte of a packed word is its lowest.
INTERNAL uchar4 bytes_of(uint packed) {
  return CAST(uchar4, (uint4)packed >> (uint4)(0, 8, 16, 24));
}

#define STAMP(signs, first, second, sum) \
  EXPORT sum _cl_dot(first a, second b) { return (sum)dot(CAST(int4, a), CAST(int4, b)); } \
  EXPORT sum _cl_dot_acc_sat(first a, second b, sum c) { \
    return __builtin_elementwise_add_sat(_cl_dot(a, b), c); \
  } \
  EXPORT sum _cl_dot_4x8packed_##signs##_##sum(uint a, uint b) { \
    return _cl_dot(AS(first, bytes_of(a)), AS(second, bytes_of(b))); \
  } \
  EXPORT sum _cl_dot_acc_sat_4x8packed_##signs##_##sum(uint a, uint b, sum c) { \
    return _cl_dot_acc_sat(AS(first, bytes_of(a)), AS(second, bytes_of(b)), c); \
  }

STAMP(uu, uchar4, uchar4, uint)
STAMP(ss, char4, char4, int)
STAMP(us, uchar4, char4, int)
STAMP(su, char4, uchar4, int)
