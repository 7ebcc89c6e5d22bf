// GenISA's conversions and arithmetic, as the vISA specification describes their instructions.
// `model_a_b` stands in for `llvm.genx.GenISA.a.b`, or for `llvm.a.b`.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// What the hardware leaves undefined.
#define JUNK 0xdeadbeefU

float model_ROUNDNE(float x) { return rint(x); }
float model_IEEE_Sqrt(float x) { return __builtin_elementwise_sqrt(x); }
float model_IEEE_Divide_f32(float a, float b) { return a / b; }
double model_IEEE_Divide_f64(double a, double b) { return a / b; }

#define TO_REAL_BY(mode, name, types, To, From) \
  To model_##name##_##mode##_##types(From x) { return convert_##To##_##mode(x); }
#define TO_REAL(...) \
  TO_REAL_BY(rtn, __VA_ARGS__) TO_REAL_BY(rtp, __VA_ARGS__) TO_REAL_BY(rtz, __VA_ARGS__)
TO_REAL(ftof, f16_f32, half, float)
TO_REAL(ftof, f16_f64, half, double)
TO_REAL(ftof, f32_f64, float, double)
TO_REAL(itof, f32_i32, float, int)
TO_REAL(itof, f64_i64, double, long)
TO_REAL(uitof, f32_i32, float, uint)
TO_REAL(uitof, f64_i64, double, ulong)

// A move to an integer saturates.
#define TO_INTEGER_BY(mode, bits, To) \
  To model_ftoi_##mode##_i##bits##_f64(double x) { return convert_##To##_sat_##mode(x); } \
  u##To model_ftoui_##mode##_i##bits##_f64(double x) { return convert_u##To##_sat_##mode(x); }
#define TO_INTEGER(...) \
  TO_INTEGER_BY(rte, __VA_ARGS__) TO_INTEGER_BY(rtn, __VA_ARGS__) TO_INTEGER_BY(rtp, __VA_ARGS__)
TO_INTEGER(8, char)
TO_INTEGER(16, short)
TO_INTEGER(32, int)
TO_INTEGER(64, long)

// The processor's own rounding mode does these. Volatile copies keep the operation between the two
// changes of it.
enum { MODE_rtz, MODE_rte, MODE_rtp, MODE_rtn };
void set_rounding(int mode) __asm__("llvm.set.rounding");

#define DIRECTED(mode, T, operation) \
  volatile T operands[] = {a, b, c}, result; \
  set_rounding(MODE_##mode); \
  a = operands[0], b = operands[1], c = operands[2]; \
  result = operation; \
  set_rounding(MODE_rte); \
  return result
#define FMA(mode, suffix, T) \
  __attribute__((noinline)) T model_fma_##mode##_##suffix(T a, T b, T c) { \
    DIRECTED(mode, T, __builtin_elementwise_fma(a, b, c)); \
  }
#define TOWARD_ZERO(suffix, T) \
  FMA(rtz, suffix, T) \
  T model_add_rtz_##suffix(T a, T b) { return model_fma_rtz_##suffix(a, 1, b); } \
  T model_mul_rtz_##suffix(T a, T b) { return model_fma_rtz_##suffix(a, b, (T) - 0.0f); }
TOWARD_ZERO(f32, float)
TOWARD_ZERO(f64, double)
FMA(rtp, f64, double)
FMA(rtn, f64, double)

// Only their errors are specified, so the models are within those and no more like them.
#define ESTIMATE(name) \
  float model_##name##_f32(float x) { return name(x); } \
  half model_##name##_f16(half x) { return name(x); }
ESTIMATE(cos)
ESTIMATE(sin)
ESTIMATE(exp2)
ESTIMATE(log2)
float model_pow_f32(float x, float y) { return powr(x, y); }
float model_rsq_f32(float x) { return (float)(1 / sqrt((double)x)); }

// The processor's code generator would call libm for these.
half model_maxnum_f16(half a, half b) { return fmax(a, b); }
half model_minnum_f16(half a, half b) { return fmin(a, b); }

// A width and an offset count modulo 32, and a field ends at the top of the word.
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
    int4 products = convert_int4(as_##First(a)) * convert_int4(as_##Second(b)); \
    return sum + (uint)(products.x + products.y + products.z + products.w); \
  }
DP4A(ss, char4, char4)
DP4A(su, char4, uchar4)
DP4A(us, uchar4, char4)
DP4A(uu, uchar4, uchar4)
