// The correctly rounded math builtins, for OpenCL C. clforge's compiler and driver include this
// header for a program that needs it. docs/correct-rounding.md describes the functions.
#ifndef CLFORGE_CR_H
#define CLFORGE_CR_H

#define CLFORGE_PURE __attribute__((overloadable, const))
#define CLFORGE_STORING(real, integer, space) \
  __attribute__((overloadable)) real cr_sincos(real, space real *), \
      cr_lgamma_r(real, space integer *);

#if defined(__opencl_c_generic_address_space) || __OPENCL_C_VERSION__ == 200
#define CLFORGE_GENERIC(real, integer) CLFORGE_STORING(real, integer, __generic)
#else
#define CLFORGE_GENERIC(real, integer)
#endif

#define CLFORGE_SPACES(real, integer) \
  CLFORGE_GENERIC(real, integer) \
  CLFORGE_STORING(real, integer, __private) \
  CLFORGE_STORING(real, integer, __global) \
  CLFORGE_STORING(real, integer, __local)

#define CLFORGE_DECLARE(real, integer) \
  CLFORGE_PURE real cr_acos(real), cr_acosh(real), cr_acospi(real), cr_asin(real), cr_asinh(real), \
      cr_asinpi(real), cr_atan(real), cr_atanh(real), cr_atanpi(real), cr_cbrt(real), \
      cr_cos(real), cr_cosh(real), cr_cospi(real), cr_erf(real), cr_erfc(real), cr_exp(real), \
      cr_exp2(real), cr_exp10(real), cr_expm1(real), cr_lgamma(real), cr_log(real), cr_log2(real), \
      cr_log10(real), cr_log1p(real), cr_rsqrt(real), cr_sin(real), cr_sinh(real), cr_sinpi(real), \
      cr_sqrt(real), cr_tan(real), cr_tanh(real), cr_tanpi(real), cr_tgamma(real), \
      cr_atan2(real, real), cr_atan2pi(real, real), cr_hypot(real, real), cr_pow(real, real), \
      cr_powr(real, real), cr_pown(real, integer), cr_rootn(real, integer); \
  CLFORGE_SPACES(real, integer)

#define CLFORGE_WIDTHS(real) \
  CLFORGE_DECLARE(real, int) \
  CLFORGE_DECLARE(real##2, int2) \
  CLFORGE_DECLARE(real##3, int3) \
  CLFORGE_DECLARE(real##4, int4) \
  CLFORGE_DECLARE(real##8, int8) \
  CLFORGE_DECLARE(real##16, int16)

CLFORGE_WIDTHS(float)

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
CLFORGE_WIDTHS(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif

#undef CLFORGE_PURE
#undef CLFORGE_STORING
#undef CLFORGE_GENERIC
#undef CLFORGE_SPACES
#undef CLFORGE_DECLARE
#undef CLFORGE_WIDTHS

#endif
