// NVVM's conversions and arithmetic, as the PTX ISA describes their instructions.

// A cvt to an integer saturates. NaN gives 0, or the top bit alone if either type has 64 bits.
#define TO_INTEGER(name, From, To, mode) \
  To MODEL(name)(From x) { \
    bool is_wide = sizeof(From) == 8 || sizeof(To) == 8; \
    return x != x && is_wide ? (To)(1UL << (8 * sizeof(To) - 1)) \
                             : REAL_TO_INTEGER(From, To, mode, x); \
  }
#define FROM_INTEGER(name, From, To, mode) \
  To MODEL(name)(From x) { return INTEGER_TO_REAL(From, To, mode, x); }
#define NARROWING(name, From, To, mode) \
  To MODEL(name)(From x) { return REAL_TO_REAL(From, To, mode, x); }
#define CVT(kind, name, From, To) \
  kind(name##_rn, From, To, rte) kind(name##_rz, From, To, rtz) kind(name##_rp, From, To, rtp) \
      kind(name##_rm, From, To, rtn)
#define CVTS(real, Real, integer, Integer) \
  CVT(TO_INTEGER, real##2##integer, Real, Integer) \
  CVT(FROM_INTEGER, integer##2##real, Integer, Real)
CVTS(f, float, i, int)
CVTS(f, float, ui, uint)
CVTS(f, float, ll, long)
CVTS(f, float, ull, ulong)
CVTS(d, double, i, int)
CVTS(d, double, ui, uint)
CVTS(d, double, ll, long)
CVTS(d, double, ull, ulong)
CVT(NARROWING, d2f, double, float)

// The operations that name their rounding, which the shipped library has in place of LLVM's own.
#define ROUNDED_TO_NEAREST(name, operator) \
  float MODEL(name##_rn_f)(float a, float b) { return a operator b; } \
  double MODEL(name##_rn_d)(double a, double b) { return a operator b; }
ROUNDED_TO_NEAREST(add, +)
ROUNDED_TO_NEAREST(mul, *)
ROUNDED_TO_NEAREST(div, /)

// rcp.approx is within 1 ULP.
float MODEL(rcp_approx_ftz_f)(float x) {
  return flushed((float)within_ulps(1, FORMAT_float, flushed(x), 1 / (double)flushed(x)));
}

// rsqrt.approx has a relative error of at most 2^-22.9.
float MODEL(rsqrt_approx_ftz_f)(float x) {
  double exact = 1 / sqrt((double)flushed(x));
  return (float)within(0x1.125fbee25p-23 * exact, FORMAT_float, flushed(x), exact);
}

// LLVM's division with the flag `afn` becomes div.approx, which is within 2 ULP. It takes the
// reciprocal of a divisor above 2^126 as 0.
float model_fdiv_afn_f32(float a, float b) {
  double exact = (double)a / b;
  return fabs(b) > 0x1p126f ? a * copysign(0.0f, b)
                            : (float)within_ulps(2, FORMAT_float, exact, exact);
}

// LLVM's square root with that flag becomes sqrt.approx, with a relative error of at most 2^-23.
float model_sqrt_afn_f32(float x) {
  double exact = sqrt((double)x);
  return (float)within(0x1p-23 * exact, FORMAT_float, x, exact);
}

// Halves go through those two instructions.
half model_fdiv_afn_f16(half a, half b) {
  float quotient = model_fdiv_afn_f32((float)widen_half(a), (float)widen_half(b));
  return REAL_TO_REAL(float, half, rte, quotient);
}
half model_sqrt_afn_f16(half x) {
  return REAL_TO_REAL(float, half, rte, model_sqrt_afn_f32((float)widen_half(x)));
}

// LLVM's exp2 becomes ex2.approx, which is within 2 ULP of the correctly rounded result.
float model_exp2(float x) { return (float)within_ulps(2, FORMAT_float, x, (float)exact_exp2(x)); }

// LLVM's log2 becomes lg2.approx. Its error is at most 2^-22, which is absolute between 1/2 and 2,
// and relative elsewhere.
float model_log2(float x) {
  double exact = exact_log2(x);
  return (float)within(0x1p-22 * fmax(fabs(exact), 1), FORMAT_float, x, exact);
}

// LLVM's sin and cos become sin.approx and cos.approx. Their absolute error is at most 2^-20.5
// within one turn of 0, and 2^-14.7 within 50 turns. Further out it has no bound, so it is 1 here.
static float trigonometric(float x, double exact) {
  double turns = fabs(x) / TWO_PI;
  double error = turns <= 1 ? 0x1.6a09e667fp-21 : turns <= 50 ? 0x1.3b2c47bffp-15 : 1;
  return (float)within(error, FORMAT_float, x, exact);
}
float model_sin(float x) { return trigonometric(x, exact_sin_of_turns(x / TWO_PI)); }
float model_cos(float x) { return trigonometric(x, exact_cos_of_turns(x / TWO_PI)); }
