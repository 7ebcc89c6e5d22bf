// Scalarises a math file: its vector overloads become loops over its scalar ones. A Vulkan device
// has no vector unit and inlines every call, so 16 lanes of software FMAs would take it minutes to
// compile.
//
// Include this header before the common file. It sets WIDTH to 1, so that file then defines static
// scalar overloads, and LANE_BY_LANE defines each vector overload from them.
#pragma once

enum { LANES = WIDTH };

#if WIDTH > 1
#undef WIDTH
#define WIDTH 1
#include "base/vector.h"
#undef EXPORT
#define EXPORT static __attribute__((overloadable, noinline))
#include "math/pair.h"

#define WIDE(type) type __attribute__((ext_vector_type(LANES)))
typedef WIDE(int) wide_int;
typedef WIDE(half) wide_half;
typedef WIDE(float) wide_float;
typedef WIDE(double) wide_double;

#define EACH_LANE _Pragma("nounroll") for (int i = 0; i < LANES; i++)

#define LOOP(type, name, parameters, ...) \
  __attribute__((overloadable)) wide_##type _cl_##name parameters { \
    wide_##type y = 0; \
    EACH_LANE y[i] = _cl_##name(__VA_ARGS__); \
    return y; \
  }

#define LOOP_STORING(space, type, stored, name, parameters, ...) \
  __attribute__((overloadable)) wide_##type _cl_##name(UNPACKED parameters, \
                                                       space wide_##stored *out) { \
    wide_##type y = 0; \
    wide_##stored all = 0; \
    EACH_LANE { \
      stored one; \
      y[i] = _cl_##name(__VA_ARGS__, (private stored *)&one); \
      all[i] = one; \
    } \
    *out = all; \
    return y; \
  }
#define UNPACKED(...) __VA_ARGS__

#if WORD_BITS == 32
#define LANE_BY_LANE(shape, name) shape(float, name) shape(half, name)
#else
#define LANE_BY_LANE(shape, name) shape(double, name)
#endif

#define UNARY(type, name) LOOP(type, name, (wide_##type a), a[i])
#define BINARY(type, name) LOOP(type, name, (wide_##type a, wide_##type b), a[i], b[i])
#define WITH_INT(type, name) LOOP(type, name, (wide_##type a, wide_int n), a[i], n[i])
#define STORING_REAL(type, name) \
  FOR_EACH_WRITABLE_SPACE(LOOP_STORING, type, type, name, (wide_##type a), a[i])
#define STORING_INT(type, name) \
  FOR_EACH_WRITABLE_SPACE(LOOP_STORING, type, int, name, (wide_##type a), a[i])
#define BINARY_STORING_INT(type, name) \
  FOR_EACH_WRITABLE_SPACE(LOOP_STORING, type, int, name, (wide_##type a, wide_##type b), a[i], b[i])

#else
#define LANE_BY_LANE(shape, name)
#endif
