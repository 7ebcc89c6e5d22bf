// A conversion to float may lose the sign of a NaN, as NVIDIA's does.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 buffer ushort[2] 0xfe00 0x7e00
arg_out: 1 buffer short[4] -1 0 -1 0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(global half2 *x, global short2 *sign) {
  sign[0] = signbit(*x);
  sign[1] = signbit(copysign((half2)1, *x));
}
