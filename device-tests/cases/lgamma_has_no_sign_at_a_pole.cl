// OpenCL stores 0 at zero and at the negative integers, where C stores 1 or -1.
/*!
[config]
kernel_name: k
global_size: 7 0 0

[test]
arg_in: 0 buffer float[7] 0 -0.0 -3 -0x1p+30 -0.5 -1.5 3
arg_out: 1 buffer int[7] 0 0 0 0 -1 1 1
!*/
kernel void k(global const float *x, global int *sign) {
  lgamma_r(x[get_global_id(0)], sign + get_global_id(0));
}
