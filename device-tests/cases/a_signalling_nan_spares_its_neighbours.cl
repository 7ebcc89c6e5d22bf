// Only the first work-item has a large number, and a signalling NaN is next to it. A comparison of the
// greater of the two would miss the number.
/*!
[config]
dimensions: 1
global_size: 8 0 0

[test]
name: the lanes of a builtin
kernel_name: builtin
arg_in: 0 buffer uint[16] 0x42000000 0x7f800001 0 0 0 0 0 0 0 0 0 0 0 0 0 0
arg_out: 1 buffer float[16] 1 nan 0 0 0 0 0 0 0 0 0 0 0 0 0 0

[test]
name: two comparisons
kernel_name: either
arg_in: 0 buffer uint[16] 0x42000000 0x7f800001 0 0 0 0 0 0 0 0 0 0 0 0 0 0
arg_out: 1 buffer int[8] 1 0 0 0 0 0 0 0
!*/
kernel void builtin(global const float2 *x, global float2 *out) {
  out[get_global_id(0)] = erf(x[get_global_id(0)]);
}

kernel void either(global const float *x, global int *out) {
  size_t i = get_global_id(0);
  out[i] = x[2 * i] > 1 | x[2 * i + 1] > 1;
}
