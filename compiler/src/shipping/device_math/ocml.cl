// The functions of OCML that are not simply a builtin under another name. `suffix` names the type.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OCML(name, suffix) __ocml_##name##_##suffix

#define UNARY(Result, real, suffix, name, builtin) \
  Result OCML(name, suffix)(real x) { return builtin(x); }
#define BINARY(real, suffix, name, expression) \
  real OCML(name, suffix)(real a, real b) { return expression; }
#define TERNARY(real, suffix, name, builtin) \
  real OCML(name, suffix)(real a, real b, real c) { return builtin(a, b, c); }

// `Int` has an int for each lane, and `Truth` is the result of a comparison. scalb is invalid for
// 0 times an infinite power, and for infinity times a power of 0.
#define EVERY_TYPE(real, suffix, Int, Truth) \
  UNARY(Truth, real, suffix, isfinite, isfinite) \
  UNARY(Truth, real, suffix, isinf, isinf) \
  UNARY(Truth, real, suffix, isnan, isnan) \
  UNARY(Truth, real, suffix, isnormal, isnormal) \
  UNARY(Truth, real, suffix, signbit, signbit) \
  UNARY(real, real, suffix, nearbyint, rint) \
  BINARY(real, suffix, min, fmin(a, b)) \
  BINARY(real, suffix, max, fmax(a, b)) \
  BINARY(real, suffix, scalb, \
         isnan(b) || (isinf(b) && (b > (real)0 ? a == (real)0 : isinf(a))) \
             ? (real)NAN \
             : ldexp(a, convert_##Int##_sat_rte(b))) \
  TERNARY(real, suffix, fmuladd, mad) \
  real OCML(scalbn, suffix)(real x, Int n) { return ldexp(x, n); } \
  real OCML(sincospi, suffix)(real x, private real * cosine) { \
    *cosine = cospi(x); \
    return sinpi(x); \
  }
EVERY_TYPE(half, f16, int, int)
EVERY_TYPE(half2, 2f16, int2, short2)
EVERY_TYPE(float, f32, int, int)
EVERY_TYPE(double, f64, int, int)
TERNARY(float2, 2f32, fma, fma)
TERNARY(float2, 2f32, mad, mad)
TERNARY(float2, 2f32, fmuladd, mad)

// The results of fpclassify.
enum { NOT_A_NUMBER, INFINITE, ZERO, SUBNORMAL, NORMAL };

// `tier` starts the name of the builtin behind a native function. Only float has a fast tier.
#define NATIVE(real, suffix, tier, name) UNARY(real, real, suffix, native_##name, tier##name)
#define SCALAR_TYPE(real, suffix, tier) \
  NATIVE(real, suffix, tier, sin) \
  NATIVE(real, suffix, tier, cos) \
  NATIVE(real, suffix, tier, exp) \
  NATIVE(real, suffix, tier, exp2) \
  NATIVE(real, suffix, tier, exp10) \
  NATIVE(real, suffix, tier, log) \
  NATIVE(real, suffix, tier, log2) \
  NATIVE(real, suffix, tier, log10) \
  NATIVE(real, suffix, tier, sqrt) \
  NATIVE(real, suffix, tier, rsqrt) \
  real OCML(native_recip, suffix)(real x) { return 1 / x; } \
  BINARY(real, suffix, add_rte, a + b) \
  BINARY(real, suffix, sub_rte, a - b) \
  BINARY(real, suffix, mul_rte, (a * b)) \
  BINARY(real, suffix, div_rte, a / b) \
  TERNARY(real, suffix, fma_rte, fma) \
  UNARY(real, real, suffix, sqrt_rte, sqrt) \
  int OCML(fpclassify, suffix)(real x) { \
    return isnan(x)      ? NOT_A_NUMBER \
           : isinf(x)    ? INFINITE \
           : isnormal(x) ? NORMAL \
           : x == 0      ? ZERO \
                         : SUBNORMAL; \
  } \
  real OCML(len4, suffix)(real a, real b, real c, real d) { \
    real##4 x = {a, b, c, d}; \
    return any(isinf(x)) ? INFINITY : length(x); \
  } \
  real OCML(len3, suffix)(real a, real b, real c) { return OCML(len4, suffix)(a, b, c, 0); }
SCALAR_TYPE(half, f16, )
SCALAR_TYPE(float, f32, native_)
SCALAR_TYPE(double, f64, )
half OCML(native_rcp, f16)(half x) { return 1 / x; }

UNARY(half, float, f32, cvtrtn_f16, convert_half_rtn)
UNARY(half, float, f32, cvtrtp_f16, convert_half_rtp)
UNARY(half, float, f32, cvtrtz_f16, convert_half_rtz)
