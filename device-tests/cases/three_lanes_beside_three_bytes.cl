// Intel's CPU runtime never finishes compiling the first statement as vector code, and as scalar code it gets the
// slow path of the second wrong.
/*!
[config]
kernel_name: k
global_size: 32 0 0

[test]
arg_in: 0 buffer char3[32] repeat 1 2 3
arg_out: 0 buffer char3[32] repeat 13 14 15
arg_in: 1 buffer uint[32] repeat 2
arg_in: 2 buffer float3[32] repeat 1 4 -1  2 8 16
arg_out: 2 buffer float3[32] repeat 0 2 nan  1 3 4
!*/
kernel void k(global char3 *bytes, global const uint *counts, global float3 *reals) {
  size_t i = get_global_id(0);
  bytes[i] = bitfield_insert(bytes[i], (char3)-1, counts[i], counts[31 - i]);
  reals[i] = log2(reals[i]);
}
