// The functions of libdevice that are not simply a builtin under another name. NVIDIA's libdevice
// User's Guide describes each.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define NV(name) __nv_##name

// The math functions that both types have. `f` is the suffix of the float function.
#define MATH(real, f) \
  real NV(nearbyint##f)(real x) { return rint(x); } \
  real NV(scalbn##f)(real x, int n) { return ldexp(x, n); } \
  int NV(ilogb##f)(real x) { return isnan(x) ? INT_MIN : ilogb(x); } \
  real NV(nan##f)(const char *tag) { return NAN; } \
  void NV(sincos##f)(real x, real * sine, real * cosine) { \
    real second; \
    *sine = sincos(x, &second); \
    *cosine = second; \
  } \
  void NV(sincospi##f)(real x, real * sine, real * cosine) { \
    *sine = sinpi(x); \
    *cosine = cospi(x); \
  } \
  real NV(norm4d##f)(real a, real b, real c, real d) { \
    real##4 x = {a, b, c, d}; \
    return any(isinf(x)) ? INFINITY : length(x); \
  } \
  real NV(norm3d##f)(real a, real b, real c) { return NV(norm4d##f)(a, b, c, 0); }
MATH(float, f)
MATH(double, )

// clforge's rsqrt is correctly rounded in float.
float NV(frsqrt_rn)(float x) { return rsqrt(x); }

// `t` is the letter for the type in the names of these functions, and in those of NVVM's
// intrinsics.
#define QUERIES(real, t) \
  int NV(isinf##t)(real x) { return isinf(x); } \
  int NV(isnan##t)(real x) { return isnan(x); } \
  int NV(signbit##t)(real x) { return signbit(x); }
QUERIES(float, f)
QUERIES(double, d)
int NV(finitef)(float x) { return isfinite(x); }
int NV(isfinited)(double x) { return isfinite(x); }
float NV(saturatef)(float x) { return __nvvm_saturate_f(x); }
double NV(rcp64h)(double x) { return __nvvm_rcp_approx_ftz_d(x); }

// The fast functions are the fast tier.
#define FAST(name) \
  float NV(fast_##name##f)(float x) { return native_##name(x); }
FAST(sin)
FAST(cos)
FAST(tan)
FAST(exp)
FAST(exp10)
FAST(log)
FAST(log2)
FAST(log10)
float NV(fast_tanhf)(float x) { return tanh(x); }
float NV(fast_powf)(float x, float y) { return native_powr(x, y); }
float NV(fast_fdividef)(float x, float y) { return native_divide(x, y); }
void NV(fast_sincosf)(float x, float *sine, float *cosine) {
  *sine = native_sin(x);
  *cosine = native_cos(x);
}

// The operations that name their rounding are single instructions. `mode` is libdevice's name for
// the rounding, and `ptx` is PTX's.
#define ARITHMETIC(real, t, f, mode, ptx) \
  real NV(t##add_##mode)(real a, real b) { return __nvvm_add_##ptx##_##t(a, b); } \
  real NV(t##sub_##mode)(real a, real b) { return __nvvm_add_##ptx##_##t(a, -b); } \
  real NV(t##mul_##mode)(real a, real b) { return __nvvm_mul_##ptx##_##t(a, b); } \
  real NV(t##div_##mode)(real a, real b) { return __nvvm_div_##ptx##_##t(a, b); } \
  real NV(t##rcp_##mode)(real a) { return __nvvm_rcp_##ptx##_##t(a); } \
  real NV(t##sqrt_##mode)(real a) { return __nvvm_sqrt_##ptx##_##t(a); } \
  real NV(fma##f##_##mode)(real a, real b, real c) { return __nvvm_fma_##ptx##_##t(a, b, c); }
// Clang's builtins for the conversions have a long long, which is 128 bits in OpenCL C.
#define CONVERSION(From, To, name, intrinsic, ptx) \
  To intrinsic##_##ptx(From) __asm__("llvm.nvvm." #intrinsic "." #ptx); \
  To NV(name)(From x) { return intrinsic##_##ptx(x); }
#define TO_INTEGERS(real, t, mode, ptx) \
  CONVERSION(real, int, real##2int_##mode, t##2i, ptx) \
  CONVERSION(real, uint, real##2uint_##mode, t##2ui, ptx) \
  CONVERSION(real, long, real##2ll_##mode, t##2ll, ptx) \
  CONVERSION(real, ulong, real##2ull_##mode, t##2ull, ptx) \
  CONVERSION(long, real, ll2##real##_##mode, ll2##t, ptx) \
  CONVERSION(ulong, real, ull2##real##_##mode, ull2##t, ptx)
#define ROUNDING(mode, ptx) \
  ARITHMETIC(float, f, f, mode, ptx) \
  ARITHMETIC(double, d, , mode, ptx) \
  TO_INTEGERS(float, f, mode, ptx) \
  TO_INTEGERS(double, d, mode, ptx) \
  CONVERSION(int, float, int2float_##mode, i2f, ptx) \
  CONVERSION(uint, float, uint2float_##mode, ui2f, ptx) \
  CONVERSION(double, float, double2float_##mode, d2f, ptx) \
  float NV(fmaf_ieee_##mode)(float a, float b, float c) { return __nvvm_fma_##ptx##_f(a, b, c); }
ROUNDING(rn, rn)
ROUNDING(rz, rz)
ROUNDING(ru, rp)
ROUNDING(rd, rm)
#define TO_LONG(real, f) \
  long NV(llrint##f)(real x) { return NV(real##2ll_rn)(x); } \
  long NV(llround##f)(real x) { return NV(real##2ll_rz)(round(x)); }
TO_LONG(float, f)
TO_LONG(double, )
double NV(int2double_rn)(int x) { return x; }
double NV(uint2double_rn)(uint x) { return x; }
ushort NV(float2half_rn)(float x) { return as_ushort((half)x); }
float NV(half2float)(ushort x) { return as_half(x); }

int NV(float_as_int)(float x) { return as_int(x); }
uint NV(float_as_uint)(float x) { return as_uint(x); }
float NV(int_as_float)(int x) { return as_float(x); }
float NV(uint_as_float)(uint x) { return as_float(x); }
long NV(double_as_longlong)(double x) { return as_long(x); }
double NV(longlong_as_double)(long x) { return as_double(x); }
int NV(double2loint)(double x) { return as_int2(x).lo; }
int NV(double2hiint)(double x) { return as_int2(x).hi; }
double NV(hiloint2double)(int high, int low) { return as_double((int2)(low, high)); }

#define BINARY(type, name, builtin) \
  type NV(name)(type a, type b) { return builtin(a, b); }
#define INTEGERS(u, Int, Long) \
  BINARY(Int, u##min, min) \
  BINARY(Int, u##max, max) \
  BINARY(Long, u##llmin, min) \
  BINARY(Long, u##llmax, max) \
  BINARY(Int, u##hadd, hadd) \
  BINARY(Int, u##rhadd, rhadd) \
  BINARY(Int, u##mulhi, mul_hi) \
  BINARY(Long, u##mul64hi, mul_hi) \
  uint NV(u##sad)(Int a, Int b, uint sum) { return abs_diff(a, b) + sum; } \
  uint NV(u##mul24)(Int a, Int b) { return (uint)(a << 8 >> 8) * (uint)(b << 8 >> 8); }
INTEGERS(, int, long)
INTEGERS(u, uint, ulong)
#define BITS(type, ll, bits) \
  type NV(brev##ll)(type x) { return __builtin_bitreverse##bits(x); } \
  int NV(clz##ll)(type x) { return (int)clz(x); } \
  int NV(popc##ll)(type x) { return (int)popcount(x); } \
  int NV(ffs##ll)(type x) { return x == 0 ? 0 : (int)ctz(x) + 1; }
BITS(uint, , 32)
BITS(ulong, ll, 64)
uint NV(abs)(int x) { return abs(x); }
ulong NV(llabs)(long x) { return abs(x); }
// The instruction would copy a byte's sign if the top bit of its selector were set.
uint NV(byte_perm)(uint a, uint b, uint selectors) { return __nvvm_prmt(a, b, selectors & 0x7777); }
