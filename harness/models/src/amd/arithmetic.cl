// AMDGPU's intrinsics on floating-point numbers, as AMD's instruction set manuals describe them.

half2 MODEL(cvt_pkrtz)(float x, float y) {
  return (half2)(REAL_TO_REAL(float, half, rtz, x), REAL_TO_REAL(float, half, rtz, y));
}

// The estimates are within 0.51 ULP in half. In float they are within 1 ULP, and flush subnormal
// operands and results. `example` is an operand for which the manual lists the exact result.
#define ESTIMATE(name, example, exact) \
  half MODEL(name##_f16)(half operand) { \
    double x = widen_half(operand); \
    return narrow_half(within_ulps(x == (example) ? 0 : 0.51, FORMAT_half, x, exact)); \
  } \
  float MODEL(name##_f32)(float operand) { \
    double x = flushed(operand); \
    return flushed((float)within_ulps(x == (example) ? 0 : 1, FORMAT_float, x, exact)); \
  }
ESTIMATE(rcp, -2, 1 / x)
ESTIMATE(rsq, 4, 1 / sqrt(x))
ESTIMATE(sqrt, 4, sqrt(x))
ESTIMATE(exp2, 0, exact_exp2(x))
ESTIMATE(log, 1, exact_log2(x))

// The estimates in double are within 2^29 ULP. Two of those are left for the roundings of `exact`
// and of its sum with the error.
#define DOUBLE_ESTIMATE(name, exact) \
  double MODEL(name##_f64)(double x) { return within_ulps(0x1p29 - 2, FORMAT_double, x, exact); }
DOUBLE_ESTIMATE(rcp, 1 / x)
DOUBLE_ESTIMATE(rsq, 1 / sqrt(x))
DOUBLE_ESTIMATE(sqrt, sqrt(x))

// v_sin and v_cos take whole turns. The manuals give them no bound, so they get the 1 ULP of the
// other estimates, except at the quarter turns, where the manuals' examples are exact.
static float trigonometric(float turns, double exact) {
  bool is_quarter = 4.0 * turns == rint(4.0 * turns);
  return (float)(is_quarter ? exact : within_ulps(1, FORMAT_float, turns, exact));
}
float MODEL(sin)(float turns) { return trigonometric(turns, exact_sin_of_turns(turns)); }
float MODEL(cos)(float turns) { return trigonometric(turns, exact_cos_of_turns(turns)); }

// LLVM's generic intrinsics become the estimates above. The code generator converts an angle to
// turns in float, and scales around exp2 and log2 so that subnormal numbers are not flushed.
float model_sin(float x) { return MODEL(sin)(x * (float)(1 / TWO_PI)); }
float model_cos(float x) { return MODEL(cos)(x * (float)(1 / TWO_PI)); }
float model_exp2(float x) { return (float)within_ulps(1, FORMAT_float, x, exact_exp2(x)); }
float model_log2(float x) { return (float)within_ulps(1, FORMAT_float, x, exact_log2(x)); }
half model_exp2_f16(half x) { return MODEL(exp2_f16)(x); }
half model_log2_f16(half x) { return MODEL(log_f16)(x); }

// With the flag `afn`, LLVM's square root is the bare estimate, and its division is a product with
// the estimate of a reciprocal. For a division of halves, `arcp` is enough.
half model_sqrt_afn_f16(half x) { return MODEL(sqrt_f16)(x); }
float model_sqrt_afn_f32(float x) { return MODEL(sqrt_f32)(x); }
float model_fdiv_afn_f32(float a, float b) { return a * MODEL(rcp_f32)(b); }
half model_fdiv_afn_f16(half a, half b) {
  return REAL_TO_REAL(double, half, rte, widen_half(a) * widen_half(MODEL(rcp_f16)(b)));
}
half model_fdiv_arcp_f16(half a, half b) { return model_fdiv_afn_f16(a, b); }

// In double, the reciprocal gets two Newton steps and the quotient one. Nothing is scaled, and a
// divisor of zero or infinity gives NaN.
double model_fdiv_afn_f64(double a, double b) {
  double reciprocal = MODEL(rcp_f64)(b);
  for (int step = 0; step < 2; step++)
    reciprocal = fma(fma(-b, reciprocal, 1.0), reciprocal, reciprocal);
  double quotient = a * reciprocal;
  return fma(fma(-b, quotient, a), reciprocal, quotient);
}

// With `!fpmath`, the code generator scales the operands so that the estimates flush nothing.
float model_sqrt_fpmath_f32(float x) {
  return x < FLT_MIN ? MODEL(sqrt_f32)(x * 0x1p32f) * 0x1p-16f : MODEL(sqrt_f32)(x);
}
float model_fdiv_fpmath_f32(float a, float b) {
  int above, below;
  float quotient = model_fdiv_afn_f32((float)split(a, &above), (float)split(b, &below));
  return (float)scale(quotient, above - below);
}

float MODEL(fmed3_f32)(float x, float y, float z) {
  if (isnan(x) || isnan(y) || isnan(z))
    return (float)fmin(fmin(x, y), z);
  return (float)fmax(fmin(x, y), fmin(fmax(x, y), z));
}

// The mask of v_cmp_class has a bit for each class of number: signalling and quiet NaN, and then
// the classes from -infinity up to +infinity. v_fract stays below 1.
#define BY_TYPE(suffix, Real, Bits, Exponent, exponent_suffix, quiet) \
  bool MODEL(class_##suffix)(Real x, uint mask) { \
    int size = isinf(x) ? 3 : isnormal(x) ? 2 : x != 0; \
    int bit = isnan(x) ? as_##Bits(x) >> (quiet) & 1 : signbit(x) ? 5 - size : 6 + size; \
    return mask >> bit & 1; \
  } \
  Real MODEL(fract_##suffix)(Real x) { \
    Real fraction = x - floor(x); \
    return fraction == 1 ? as_##Real((Bits)(as_##Bits(fraction) - 1)) : fraction; \
  } \
  Real MODEL(frexp_mant_##suffix)(Real x) { \
    int exponent; \
    return narrow_##Real(split(widen_##Real(x), &exponent)); \
  } \
  Exponent MODEL(frexp_exp_##exponent_suffix##_##suffix)(Real x) { \
    int exponent; \
    split(widen_##Real(x), &exponent); \
    return (Exponent)exponent; \
  }
BY_TYPE(f16, half, ushort, short, i16, 9)
BY_TYPE(f32, float, uint, int, i32, 22)
BY_TYPE(f64, double, ulong, int, i32, 51)

// Returns a segment of 53 bits of 2 / pi, with their place values. For a large x the segments start
// past the bits that would give only whole turns. For the largest x the result is scaled by 2^128.
double MODEL(trig_preop_f64)(double x, uint segment) {
  static constant uint words[] = {TWO_OVER_PI};
  const int exponent = (int)(as_ulong(x) >> 52 & 0x7ff);
  const int first = 53 * (int)(segment & 31) + max(exponent - 1077, 0);
  ulong bits = 0;
  for (int at = first; at < first + 53; at++)
    bits = bits << 1 | (at < 1200 ? words[at / 32] >> (31 - at % 32) & 1 : 0);
  return scale((double)bits, (exponent >= 1968 ? 128 : 0) - 53 - first);
}
