// A quiet NaN gives way, whether it is the object or the operand.
/*!
[config]
kernel_name: k
require_device_extensions: cl_ext_float_atomics

[test]
arg_in: 0 buffer float[4] nan 2 nan 2
arg_in: 1 float2 2 nan
arg_out: 0 buffer float[4] 2 2 2 2
!*/
kernel void k(volatile global atomic_float *objects, float2 operands) {
  atomic_fetch_min(objects, operands.x);
  atomic_fetch_min(objects + 1, operands.y);
  atomic_fetch_max(objects + 2, operands.x);
  atomic_fetch_max(objects + 3, operands.y);
}
