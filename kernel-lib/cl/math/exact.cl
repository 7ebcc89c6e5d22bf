// The math functions that IEEE 754 defines exactly.
#include "primitive/fma.h"

EXPORT vreal _cl_fma(vreal a, vreal b, vreal c) { return fma(a, b, c); }

EXPORT vreal _cl_sqrt(vreal x) { return __builtin_elementwise_sqrt(x); }
