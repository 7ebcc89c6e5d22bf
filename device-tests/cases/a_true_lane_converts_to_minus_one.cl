// LLVM makes each of these a `sitofp` of one bit, which LLVM 22's SPIR-V back end turns into +1. NVIDIA's
// assembler does not saturate the conversion of such a number to an unsigned integer.
/*!
[config]
kernel_name: k
global_size: 1 0 0

[test]
arg_out: 0 buffer float4[1] -1 0 0 -1
arg_out: 1 buffer double2[1] 0 -1
arg_out: 2 buffer float[3] -1 0 1
arg_out: 3 buffer half[1] -1
arg_in: 4 buffer int4[2] 1 5 3 -7  2 5 0 9
arg_out: 5 buffer uint4[1] 0 0 0 0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(global float4 *floats, global double2 *doubles, global float *scalars, global half *small,
              global const int4 *x, global uint4 *saturated) {
  *floats = convert_float4(x[0] < x[1]);
  *doubles = convert_double2(x[0].lo == x[1].lo);
  scalars[0] = -(x[0].z > x[1].z);
  scalars[1] = -(x[0].x > x[1].x);
  scalars[2] = x[0].w != x[1].w;
  *small = -(x[0].y > x[1].x);
  *saturated = convert_uint4_sat(convert_float4(convert_float4(x[0]) >= convert_float4(x[1])));
}
