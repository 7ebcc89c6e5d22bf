// A builtin library of three functions, with two bugs for `clforge check` to find.
#define BUILTIN __attribute__((overloadable))

BUILTIN float _cl_fabs(float x) { return x < 0 ? -x : x; }
BUILTIN float _cl_fmax(float a, float b) { return a > b ? a : b; }
BUILTIN float _cl_sqrt(float x) { return __builtin_sqrtf(x); }
