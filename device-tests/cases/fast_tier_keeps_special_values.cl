// The specification asks nothing of native_ builtins, but programs count on these special values.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 float 0
arg_in: 1 float 1
arg_out: 2 buffer float[12] 1 0 0 1 8 3 0 inf -inf nan inf 1
!*/
kernel void k(float zero, float one, global float *out) {
  vstore4((float4)(native_exp(zero), native_log(one), native_sin(zero), native_cos(zero)), 0, out);
  vstore4((float4)(native_exp2(3 * one), native_log2(8 * one), native_exp(-1000 * one), native_exp(1000 * one)), 1, out);
  vstore4((float4)(native_log(zero), native_log(-one), native_rsqrt(zero), native_powr(5 * one, zero)), 2, out);
}
