// IGC's arithmetic builtins, at inputs where the rounding mode or the order of the operands shows.
/*!
[config]
clc_version_min: 20

[test]
kernel_name: floats
arg_in: 0 buffer float[3] 1 0x1.8p-24 0x1.000002p0
arg_out: 1 buffer float[14] 1 -1 0x1.800002p0 0x1.000004p0 0x1.555556p-2 0x1.6a09e6p0 \
  2 -3 -2 -2  1 0x1.8p-24  0x1.000002p24 0x1.fffffep31

[test]
kernel_name: doubles
arg_in: 0 buffer double[3] 1 0x1.8p-53 0x1.0000000000001p0
arg_out: 1 buffer double[14] 1 0x1.8000000000001p0 -1 0x1.0000000000003p0 -0x1.0000000000003p0 \
  0x1.5555555555555p-2  0x1.000002p0 1 0x1.004p0  0x1.0000000000001p53 0x1.fffffffffffffp63  -3 3 2

[test]
kernel_name: estimates
arg_in: 0 float 0.5
arg_out: 1 buffer float[8] 0.87758 0.47943 1.41421 -1 0.70711 0.125 0.87758 0.47943 tolerance 0.001

[test]
kernel_name: bits
arg_in: 0 uint 0x80c4a2f1
arg_out: 1 buffer uint[11] 0x2f 0xffffffa2 0xfffffff8 0x80c4abf1 0x8f452301 12 \
  0xffffff08 0xffff7f08 1032 33800 13
!*/
#include <clforge_igc.h>

kernel void floats(global float *x, global float *out) {
  *out++ = __builtin_IB_add_rtz_f32(x[0], x[1]);
  *out++ = __builtin_IB_add_rtz_f32(-x[0], -x[1]);
  *out++ = __builtin_IB_mul_rtz_f32(x[2], 1.5f);
  *out++ = __builtin_IB_fma_rtz_f32(x[2], x[2], x[1]);
  *out++ = __builtin_IB_ieee_divide(x[0], 3);
  *out++ = __builtin_IB_ieee_sqrt(2 * x[0]);
  *out++ = __builtin_IB_frnd_ne(2.5f * x[0]);
  *out++ = __builtin_IB_frnd_ni(-2.25f * x[0]);
  *out++ = __builtin_IB_frnd_pi(-2.75f * x[0]);
  *out++ = __builtin_IB_frnd_zi(-2.75f * x[0]);
  *out++ = __builtin_IB_fmax(x[0], NAN);
  *out++ = __builtin_IB_fmin(x[0], x[1]);
  *out++ = __builtin_IB_itof_rtp(0x1000000 + (int)x[0]);
  *out++ = __builtin_IB_uitof_rtz(-(uint)x[0]);
}

kernel void doubles(global double *x, global double *out) {
  *out++ = __builtin_IB_add_rtz_f64(x[0], x[1]);
  *out++ = __builtin_IB_mul_rtz_f64(x[2], 1.5);
  *out++ = __builtin_IB_fma_rtz_f64(-x[0], x[0], -x[1]);
  *out++ = __builtin_IB_fma_rtp_f64(x[2], x[2], 0);
  *out++ = __builtin_IB_fma_rtn_f64(-x[2], x[2], 0);
  *out++ = __builtin_IB_ieee_divide_f64(x[0], 3);
  *out++ = __builtin_IB_dtof_rtp(x[2]);
  *out++ = __builtin_IB_dtof_rtn(x[2]);
  *out++ = __builtin_IB_dtoh_rtp(x[2]);
  *out++ = __builtin_IB_itofp64_rtp((1L << 53) + (long)x[0]);
  *out++ = __builtin_IB_uitofp64_rtz(-(ulong)x[0]);
  *out++ = __builtin_IB_dtoi8_rtn(-2.25 * x[0]);
  *out++ = __builtin_IB_dtoui16_rtp(2.25 * x[0]);
  *out++ = __builtin_IB_dtoi64_rte(2.5 * x[0]);
}

kernel void estimates(float x, global float *out) {
  *out++ = __builtin_IB_native_cosf(x);
  *out++ = __builtin_IB_native_sinf(x);
  *out++ = __builtin_IB_native_exp2f(x);
  *out++ = __builtin_IB_native_log2f(x);
  *out++ = __builtin_IB_native_sqrtf(x);
  *out++ = __builtin_IB_native_powrf(x, 3);
  *out++ = __builtin_IB_native_cosh((half)x);
  *out++ = __builtin_IB_native_sinh((half)x);
}

kernel void bits(uint x, global uint *out) {
  *out++ = __builtin_IB_ubfe(8, 4, x);
  *out++ = __builtin_IB_ibfe(8, 8, x);
  *out++ = __builtin_IB_ibfe(8, 28, x);
  *out++ = __builtin_IB_bfi(4, 8, 0xab, x);
  *out++ = __builtin_IB_bfrev(x);
  *out++ = __builtin_IB_popcount_1u32(x);
  // The bytes of x are -15, -94, -60 and -128, or 241, 162, 196 and 128.
  *out++ = __builtin_IB_dp4a_ss(7, x, 0xff030201);
  *out++ = __builtin_IB_dp4a_su(7, x, 0xff030201);
  *out++ = __builtin_IB_dp4a_us(7, x, 0xff030201);
  *out++ = __builtin_IB_dp4a_uu(7, x, 0xff030201);
  *out++ = __builtin_IB_popcount_1u16(x) + __builtin_IB_popcount_1u8(x);
}
