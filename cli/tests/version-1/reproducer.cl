// On small.bc on x86-128, fmax(float, float) gives nan [0x7fffffff]:
// the result must be a number.
// `clforge run` and piglit's cl-program-tester take this file.
/*!
[config]
kernel_name: test
global_size: 1 0 0
local_size: 1 0 0

[test]
name: fmax(float, float)
arg_out: 0 buffer float[1] 0x1.a19beep-1
arg_in: 1 buffer float[1] 0x1.a19beep-1
arg_in: 2 buffer float[1] nan
!*/
kernel void test(global float *out0, global const float *x0, global const float *x1) {
  size_t i = get_global_id(0);
  float value = fmax(x0[i], x1[i]);
  out0[i] = value;
}
