// The options relax a kernel's own arithmetic and a few builtins. The others still need every rounding
// in them to stay where it is: reassociated, rint would return its argument on x86-128.
/*!
[config]
kernel_name: k
build_options: -cl-fast-relaxed-math -cl-denorms-are-zero -cl-mad-enable -cl-no-signed-zeros
global_size: 64 0 0
local_size: 64 0 0

[test]
arg_in: 0 buffer float[64] repeat 2.5
arg_out: 1 buffer float4[64] repeat 2 0x1.aab85ap-12 0x1.544fa6p+0 0.5 tolerance 1 ulp
arg_out: 2 buffer float2[64] repeat 0.598472 12.182494 tolerance 0.0001
arg_out: 3 buffer double[64] repeat 0x1.326af0dcfcab1p-1 tolerance 1 ulp
!*/
#ifndef __FAST_RELAXED_MATH__
#error The option defines this.
#endif

kernel void k(global const float *in, global float4 *full, global float2 *relaxed, global double *wide) {
  size_t i = get_global_id(0);
  float x = in[i];
  full[i] = (float4)(rint(x), erfc(x), tgamma(x), fmod(x, 1.0f));
  relaxed[i] = (float2)(sin(x), exp(x));
  wide[i] = sin((double)x);
}
