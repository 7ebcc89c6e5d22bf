// The libm functions that LLVM calls for its intrinsics on x86 without AVX2, and for the minimum
// and maximum of halves. On such a target those intrinsics come only from another library, or from
// a program's own IR. WIDTH is 1.
#include "base/real.h"

// The library's internal fma is renamed here, as its symbol would collide with C's.
#define fma own_fma
#include "primitive/fma.h"
#include "primitive/round.h"
#undef fma

#if WORD_BITS == 32
#define NAMED(name) __asm__(#name "f") __attribute__((weak))
#else
#define NAMED(name) __asm__(#name) __attribute__((weak))
#endif

real c_fma(real a, real b, real c) NAMED(fma);
real c_fma(real a, real b, real c) { return own_fma(a, b, c); }

real c_fmax(real a, real b) NAMED(fmax);
real c_fmax(real a, real b) { return b > a || __builtin_isnan(a) ? b : a; }
real c_fmin(real a, real b) NAMED(fmin);
real c_fmin(real a, real b) { return b < a || __builtin_isnan(a) ? b : a; }

#define STAMP(name, mode) \
  real c_##name(real x) NAMED(name); \
  real c_##name(real x) { return round_to_integral(mode, x); }
STAMP(floor, _rtn)
STAMP(ceil, _rtp)
STAMP(trunc, _rtz)
STAMP(rint, _rte)
STAMP(nearbyint, _rte)
STAMP(roundeven, _rte)
