// GenISA's conversions and arithmetic, as the vISA specification describes their instructions.
// `model_a_b` stands in for `llvm.genx.GenISA.a.b`, or for `llvm.a.b`.

float model_ROUNDNE(float x) { return rint(x); }
// LLVM's square root of a float is an estimate here, so this one rounds that of a double.
float model_IEEE_Sqrt(float x) { return (float)sqrt((double)x); }
float model_IEEE_Divide_f32(float a, float b) { return a / b; }
double model_IEEE_Divide_f64(double a, double b) { return a / b; }

#define TO_REAL_BY(mode, convert, name, types, To, From) \
  To model_##name##_##mode##_##types(From x) { return convert(From, To, mode, x); }
#define TO_REAL(...) \
  TO_REAL_BY(rtn, __VA_ARGS__) TO_REAL_BY(rtp, __VA_ARGS__) TO_REAL_BY(rtz, __VA_ARGS__)
TO_REAL(REAL_TO_REAL, ftof, f16_f32, half, float)
TO_REAL(REAL_TO_REAL, ftof, f16_f64, half, double)
TO_REAL(REAL_TO_REAL, ftof, f32_f64, float, double)
TO_REAL(INTEGER_TO_REAL, itof, f32_i32, float, int)
TO_REAL(INTEGER_TO_REAL, itof, f64_i64, double, long)
TO_REAL(INTEGER_TO_REAL, uitof, f32_i32, float, uint)
TO_REAL(INTEGER_TO_REAL, uitof, f64_i64, double, ulong)

// A move to an integer saturates.
#define TO_INTEGER_BY(mode, bits, To) \
  To model_ftoi_##mode##_i##bits##_f64(double x) { return REAL_TO_INTEGER(double, To, mode, x); } \
  u##To model_ftoui_##mode##_i##bits##_f64(double x) { \
    return REAL_TO_INTEGER(double, u##To, mode, x); \
  }
#define TO_INTEGER(...) \
  TO_INTEGER_BY(rte, __VA_ARGS__) TO_INTEGER_BY(rtn, __VA_ARGS__) TO_INTEGER_BY(rtp, __VA_ARGS__)
TO_INTEGER(8, char)
TO_INTEGER(16, short)
TO_INTEGER(32, int)
TO_INTEGER(64, long)

// Arithmetic with directed rounding runs in the CPU's own rounding mode. Volatile copies keep the
// operation between the two changes of that mode.
void set_rounding(int mode) __asm__("llvm.set.rounding");

#define DIRECTED(mode, T, operation) \
  volatile T operands[] = {a, b, c}, result; \
  set_rounding(ROUND_##mode); \
  a = operands[0], b = operands[1], c = operands[2]; \
  result = operation; \
  set_rounding(ROUND_rte); \
  return result
#define FMA(mode, suffix, T) \
  __attribute__((noinline)) T model_fma_##mode##_##suffix(T a, T b, T c) { \
    DIRECTED(mode, T, fma(a, b, c)); \
  }
#define TOWARD_ZERO(suffix, T) \
  FMA(rtz, suffix, T) \
  T model_add_rtz_##suffix(T a, T b) { return model_fma_rtz_##suffix(a, 1, b); } \
  T model_mul_rtz_##suffix(T a, T b) { return model_fma_rtz_##suffix(a, b, (T) - 0.0f); }
TOWARD_ZERO(f32, float)
TOWARD_ZERO(f64, double)
FMA(rtp, f64, double)
FMA(rtn, f64, double)

// The vISA specification gives the estimates no bounds. Intel documents them for the same
// instructions in its ESIMD extension of SYCL, alike for half and float.

// exp2, sqrt and rsq are within 4 ULP.
static double ulp_estimate(real_format format, double x, double exact) {
  return within_ulps(4, format, x, exact);
}

// inv is within 1 ULP.
static double inverse_estimate(real_format format, double x, double exact) {
  return within_ulps(1, format, x, exact);
}

// log2 has an error of at most 2^-21, which is absolute between 1/2 and 2, and relative elsewhere.
// A half cannot be that accurate, so it is rounded from the float.
static double log_estimate(real_format format, double x, double exact) {
  double y = within(0x1p-21 * fmax(fabs(exact), 1), FORMAT_float, x, exact);
  return round_to_format(y, format, ROUND_rte);
}

// sin and cos have an absolute error of at most 0.0008 up to 32767 pi. Further out the error has no
// bound, so it is 1 here.
static double trigonometric(real_format format, double x, double exact) {
  return within(fabs(x) <= 32767 * TWO_PI / 2 ? 0.0008 : 1, format, x, exact);
}

#define ESTIMATE_IN(T, symbol, estimate, exact) \
  T symbol(T operand) { \
    double x = widen_##T(operand); \
    return narrow_##T(estimate(FORMAT_##T, x, exact)); \
  }
#define ESTIMATE(name, ...) \
  ESTIMATE_IN(half, model_##name##_f16, __VA_ARGS__) \
  ESTIMATE_IN(float, model_##name##_f32, __VA_ARGS__)
ESTIMATE(inv, inverse_estimate, 1 / x)
ESTIMATE(exp2, ulp_estimate, exact_exp2(x))
ESTIMATE(sqrt, ulp_estimate, sqrt(x))
ESTIMATE(rsq, ulp_estimate, 1 / sqrt(x))
ESTIMATE(log2, log_estimate, exact_log2(x))
ESTIMATE(sin, trigonometric, exact_sin_of_turns(x / TWO_PI))
ESTIMATE(cos, trigonometric, exact_cos_of_turns(x / TWO_PI))

// IGC turns LLVM's division into a product with inv. With the flag `arcp` that is all.
float model_fdiv_arcp_f32(float a, float b) { return a * model_inv_f32(b); }
half model_fdiv_arcp_f16(half a, half b) {
  return REAL_TO_REAL(double, half, rte, widen_half(a) * widen_half(model_inv_f16(b)));
}

// Without that flag, it keeps the reciprocal in range by scaling, and divides halves as floats.
float model_fdiv_f32(float a, float b) {
  int above, below;
  float quotient = model_fdiv_arcp_f32((float)split(a, &above), (float)split(b, &below));
  return (float)scale(quotient, above - below);
}
half model_fdiv_f16(half a, half b) {
  float quotient = model_fdiv_f32((float)widen_half(a), (float)widen_half(b));
  return REAL_TO_REAL(float, half, rte, quotient);
}

// pow has no documented bound, so it gets the errors of its two parts.
float model_pow_f32(float x, float y) { return model_exp2_f32(y * model_log2_f32(x)); }

// A CPU's code generator would call the C library for the maximum and the minimum of halves. NaN
// loses to any number, and -0 is below +0.
half model_maxnum_f16(half a, half b) { return a != a || b > a || (b == a && signbit(a)) ? b : a; }
half model_minnum_f16(half a, half b) { return a != a || b < a || (b == a && signbit(b)) ? b : a; }

// A bit field's width and offset count modulo 32, and the field ends at the top of the word.
static uint width_inside(uint width, uint offset) { return min(width % 32, 32 - offset % 32); }

uint model_ubfe(uint width, uint offset, uint x) {
  return x >> offset % 32 & ((1U << width_inside(width, offset)) - 1);
}

uint model_ibfe(uint width, uint offset, uint x) {
  uint sign = (1U << width_inside(width, offset)) >> 1;
  return (model_ubfe(width, offset, x) ^ sign) - sign;
}

uint model_bfi(uint width, uint offset, uint field, uint base) {
  return bitselect(base, field << offset % 32, ((1U << width % 32) - 1) << offset % 32);
}

uint model_bfrev(uint x) {
  uint reversed = 0;
  for (int bit = 0; bit < 32; bit++)
    reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}

#define DP4A(signs, First, Second) \
  uint model_dp4a_##signs(uint sum, uint a, uint b) { \
    int4 products = CAST(int4, as_##First(a)) * CAST(int4, as_##Second(b)); \
    return sum + (uint)(products.x + products.y + products.z + products.w); \
  }
DP4A(ss, char4, char4)
DP4A(su, char4, uchar4)
DP4A(us, uchar4, char4)
DP4A(uu, uchar4, uchar4)
