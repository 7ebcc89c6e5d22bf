// Types and lane operations for the vector width being compiled. kernel-lib/src/plan.rs defines
// WIDTH and the element type ELEMENT for each run of clang.
//
// In OpenCL C, a true comparison gives 1 for a scalar and -1 in a vector lane. So that one body
// serves every width, use masks only with `?:`, `&`, `|`, `!`, CAST, some_lane and any_lane.
#pragma once

#include <opencl-c-base.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define JOIN_EXPANDED(a, b, c, d, e, f, g, ...) a##b##c##d##e##f##g
#define JOIN(...) JOIN_EXPANDED(__VA_ARGS__, , , , , , , )

#define LENGTH(array) ((int)(sizeof(array) / sizeof(*(array))))

// Marks the definition of a builtin, whose name starts with _cl_.
#define EXPORT __attribute__((overloadable))
#define INTERNAL static inline __attribute__((always_inline))
// Marks an internal helper that is defined for several types.
#define OVERLOADED INTERNAL __attribute__((overloadable))
// Marks a function for rare inputs, which stays out of line to keep the fast path small.
#define SLOW_PATH static __attribute__((noinline, cold))

// The address space of a large table that each lane reads at its own index. NVIDIA's constant
// memory is small and serialises reads of different addresses, so the table is global there.
#ifdef __NVPTX__
#define TABLE_SPACE const global
#else
#define TABLE_SPACE constant
#endif

// The symbol of a primitive at this width. A primitive has a portable body here, which the
// `lowering` crate may replace by a target's instructions. `Primitive` in the catalog lists them.
#define PRIMITIVE(...) JOIN(__clf_, JOIN(__VA_ARGS__), _, WIDTH)

// AS reinterprets the bits of x. CAST converts each lane as a C cast would. some_lane tests whether
// a mask is true in at least one lane.
#define AS(type, x) __builtin_astype((x), type)
#if WIDTH == 1
#define SUFFIX
#define CAST(type, x) ((type)(x))
#define LANE(x, i) (x)
#define some_lane(mask) ((mask) != 0)
#else
#define SUFFIX WIDTH
#define CAST(type, x) __builtin_convertvector((x), type)
#define LANE(x, i) (x)[i]
#define some_lane(mask) (__builtin_reduce_or(mask) < 0)
#endif

// Tests whether a mask is true in at least one lane, and tells the optimiser that this is unlikely.
#define any_lane(mask) __builtin_expect(some_lane(mask), 0)

#define VECTOR(scalar) JOIN(scalar, SUFFIX)

typedef VECTOR(uchar) vuchar;
typedef VECTOR(ushort) vushort;
typedef VECTOR(int) vint;
typedef VECTOR(uint) vuint;
typedef VECTOR(long) vlong;
typedef VECTOR(ulong) vulong;
typedef VECTOR(half) vhalf;
typedef VECTOR(float) vfloat;
typedef VECTOR(double) vdouble;

typedef ELEMENT element;
typedef VECTOR(ELEMENT) velement;

enum rounding { ROUND_rte, ROUND_rtz, ROUND_rtp, ROUND_rtn };

#define FOR_EACH_ROUNDING(stamp) stamp(_rte) stamp(_rtz) stamp(_rtp) stamp(_rtn)
