// Without F16C the code generator calls helpers for arithmetic on halves, which the library must supply.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 buffer half[2] 1.5 0x1p-24
arg_in: 1 double 0x1.0020000001p0
arg_out: 2 buffer half[3] 2.25 0x1p-23 0x1.004p0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(global const half *x, double wide, global half *out) {
  out[0] = x[0] * x[0];
  out[1] = x[1] + x[1];
  out[2] = (half)wide;
}
