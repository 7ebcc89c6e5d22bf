// Types and lane operations for the width being compiled. The plan defines WIDTH and ELEMENT.
//
// A comparison gives 1 for a true scalar and -1 for a true lane. So that one body serves every
// width, masks meet only `?:`, `&`, `|`, `!`, CAST, some_lane and any_lane.
#pragma once

#include <opencl-c-base.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define JOIN_EXPANDED(a, b, c, d, e, f, g, ...) a##b##c##d##e##f##g
#define JOIN(...) JOIN_EXPANDED(__VA_ARGS__, , , , , , , )

#define LENGTH(array) ((int)(sizeof(array) / sizeof(*(array))))

// A builtin. Its name starts with _cl_.
#define EXPORT __attribute__((overloadable))
#define INTERNAL static inline __attribute__((always_inline))
// Code for rare inputs, kept out of the way of the common ones.
#define SLOW_PATH static __attribute__((noinline, cold))

// The address space of a large table that each lane reads at its own place. NVIDIA's constant
// memory is small, and serves one place at a time.
#ifdef __NVPTX__
#define SCATTERED const global
#else
#define SCATTERED constant
#endif

// Opens the definition of a primitive, or names it in a call. See `Primitive` in the catalog.
#define PRIMITIVE(...) JOIN(__clf_, JOIN(__VA_ARGS__), _, WIDTH)

// AS keeps the bits. CAST converts each lane as C would.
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

// The same, for a condition that seldom holds.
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
