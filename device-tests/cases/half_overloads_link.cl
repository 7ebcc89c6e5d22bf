// The half overloads that libraries most often lack.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 half 8
arg_in: 1 half 6
arg_out: 2 buffer half[5] 2 10 -8 3 0x1.194p+1
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(half x, half y, global half *out) {
  vstore4((half4)(cbrt(x), hypot(x, y), copysign(x, -y), logb(x)), 0, out);
  out[4] = log1p(x);
}
