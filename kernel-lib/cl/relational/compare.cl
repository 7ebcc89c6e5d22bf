// Tests and comparisons of floating-point numbers. As with the operators, true is an int 1 for
// scalars, and -1 in a lane of the operand's size for vectors.
#include "math/half.h"

#if WIDTH == 1
typedef int truth;
typedef int half_truth;
#else
typedef vmask truth;
typedef VECTOR(short) half_truth;
#endif

INTERNAL vmask is_normal(vreal x, real smallest) { return (fabs(x) >= smallest) & is_finite(x); }

EXPORT truth _cl_isfinite(vreal x) { return is_finite(x); }
EXPORT truth _cl_isinf(vreal x) { return fabs(x) == INFINITY; }
EXPORT truth _cl_isnan(vreal x) { return is_nan(x); }
EXPORT truth _cl_isnormal(vreal x) { return is_normal(x, MIN_NORMAL); }
EXPORT truth _cl_signbit(vreal x) { return has_sign_bit(x); }

EXPORT truth _cl_isequal(vreal x, vreal y) { return x == y; }
EXPORT truth _cl_isnotequal(vreal x, vreal y) { return x != y; }
EXPORT truth _cl_isgreater(vreal x, vreal y) { return x > y; }
EXPORT truth _cl_isgreaterequal(vreal x, vreal y) { return x >= y; }
EXPORT truth _cl_isless(vreal x, vreal y) { return x < y; }
EXPORT truth _cl_islessequal(vreal x, vreal y) { return x <= y; }
EXPORT truth _cl_islessgreater(vreal x, vreal y) { return (x < y) | (x > y); }
EXPORT truth _cl_isunordered(vreal x, vreal y) { return is_nan(x) | is_nan(y); }
EXPORT truth _cl_isordered(vreal x, vreal y) { return !(is_nan(x) | is_nan(y)); }

#if WORD_BITS == 32
EXPORT half_truth _cl_isnormal(vhalf x) {
  return CAST(half_truth, is_normal(half_to_float(x), 0x1p-14f));
}

// signbit tests the half's own bits, as converting a NaN to float may lose its sign, and does on
// NVIDIA's GPUs.
EXPORT half_truth _cl_signbit(vhalf x) { return AS(VECTOR(short), x) < (short)0; }

#define STAMP(name) \
  EXPORT half_truth name(vhalf x) { return CAST(half_truth, name(half_to_float(x))); }
STAMP(_cl_isfinite)
STAMP(_cl_isinf)
STAMP(_cl_isnan)
#undef STAMP

#define STAMP(name) \
  EXPORT half_truth name(vhalf x, vhalf y) { \
    return CAST(half_truth, name(half_to_float(x), half_to_float(y))); \
  }
STAMP(_cl_isequal)
STAMP(_cl_isnotequal)
STAMP(_cl_isgreater)
STAMP(_cl_isgreaterequal)
STAMP(_cl_isless)
STAMP(_cl_islessequal)
STAMP(_cl_islessgreater)
STAMP(_cl_isunordered)
STAMP(_cl_isordered)
#endif
