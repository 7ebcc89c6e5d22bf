// Dot products of four bytes (cl_khr_integer_dot_product), each one dp4a. WIDTH is 4.
#include "igc.h"

#define STAMP(signs, first, second, sum) \
  EXPORT sum _cl_dot_4x8packed_##signs##_##sum(uint a, uint b) { \
    return (sum)__builtin_IB_dp4a_##signs(0, (int)a, (int)b); \
  } \
  EXPORT sum _cl_dot_acc_sat_4x8packed_##signs##_##sum(uint a, uint b, sum c) { \
    return __builtin_elementwise_add_sat(_cl_dot_4x8packed_##signs##_##sum(a, b), c); \
  } \
  EXPORT sum _cl_dot(first a, second b) { \
    return _cl_dot_4x8packed_##signs##_##sum(AS(uint, a), AS(uint, b)); \
  } \
  EXPORT sum _cl_dot_acc_sat(first a, second b, sum c) { \
    return _cl_dot_acc_sat_4x8packed_##signs##_##sum(AS(uint, a), AS(uint, b), c); \
  }

STAMP(uu, uchar4, uchar4, uint)
STAMP(ss, char4, char4, int)
STAMP(us, uchar4, char4, int)
STAMP(su, char4, uchar4, int)
