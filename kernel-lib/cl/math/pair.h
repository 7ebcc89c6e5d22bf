// Signatures for the builtins with two results, of which the second is stored through a pointer.
#pragma once

#include "math/half.h"

typedef struct {
  vreal value, stored;
} real_pair;

typedef struct {
  vreal value;
  vint stored;
} int_pair;

#define FOR_EACH_WRITABLE_SPACE(stamp, ...) \
  stamp(private, __VA_ARGS__) stamp(global, __VA_ARGS__) stamp(local, __VA_ARGS__) \
      stamp(generic, __VA_ARGS__)

#if WORD_BITS == 32
#define IF_FLOAT(...) __VA_ARGS__
#else
#define IF_FLOAT(...)
#endif

// Defines a builtin whose `core` returns a real_pair. The half overload calls `half_core` on its
// argument as a float.
#define EXPORT_STORING_REAL(space, name, core, half_core) \
  EXPORT vreal name(vreal x, space vreal *out) { \
    real_pair y = core(x); \
    *out = y.stored; \
    return y.value; \
  } \
  IF_FLOAT(EXPORT vhalf name(vhalf x, space vhalf *out) { \
    real_pair y = half_core(half_to_float(x)); \
    *out = to_half(y.stored); \
    return to_half(y.value); \
  })

// Defines a builtin whose `core` returns an int_pair.
#define EXPORT_STORING_INT(space, name, core) \
  EXPORT vreal name(vreal x, space vint *out) { \
    int_pair y = core(x); \
    *out = y.stored; \
    return y.value; \
  } \
  IF_FLOAT(EXPORT vhalf name(vhalf x, space vint *out) { \
    return to_half(name(half_to_float(x), out)); \
  })
