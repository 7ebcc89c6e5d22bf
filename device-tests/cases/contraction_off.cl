// With contraction off a product is rounded before the subtraction. fma keeps its low bits.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 float 0x1.0008p0
arg_in: 1 float 0x1.001p0
arg_out: 2 buffer float[2] 0 0x1p-26
!*/
#pragma OPENCL FP_CONTRACT OFF

kernel void k(float a, float b, global float *out) {
  out[0] = a * a - b;
  out[1] = fma(a, a, -b);
}
