// NVIDIA's Vulkan driver gets each of these wrong if it recognises the operation: a conversion whose upper word is unused,
// a 16-bit byte swap, and beside a 64-bit division, saturation and the comparison of a shifted value.
/*!
[config]
global_size: 4 0 0

[test]
kernel_name: low_word
arg_out: 0 buffer uint[4] 0 4294967040 2757754880 0
arg_in: 1 buffer float[4] 0.75 4294967040 0x1.255a46p+44 0x1.fffffep+63

[test]
kernel_name: byte_swaps
arg_out: 0 buffer ushort[4] 0x1 0xaf2 0x180 0x3412
arg_out: 1 buffer uchar2[4] 0 128  80 79  128 1  44 72
arg_in: 2 buffer ushort[4] 0x100 0xf20a 0x8001 0x1234

[test]
kernel_name: beside_a_division
arg_out: 0 buffer ulong4[4] 0x1 0x0 0x0 1  0x1fd 0x1 0x1 1  0xffffffffffffffff 0xfffffffffffffffe 0xffffffffffffffff 1  0xffffffffffffffff 0xffba984b1d4c985a 0x590 0
arg_in: 1 buffer ulong[4] 0x0 0xff 0xffffffffffffffff 0xffe8984b1d4c985a
arg_in: 2 buffer ulong[4] 0x1 0xfe 0x1 0x2e000000000000

[test]
kernel_name: bounds
arg_out: 0 buffer int2[4] 0 0  1 0  0 1  0 1
arg_in: 1 buffer long[4] 0x580000000 0x580000001 0x500000003 -0x500000000
!*/
kernel void low_word(global uint *y, global const float *x) {
  size_t i = get_global_id(0);
  y[i] = (ulong)x[i];
}

kernel void byte_swaps(global ushort *swapped, global uchar2 *reversed, global const ushort *x) {
  size_t i = get_global_id(0);
  swapped[i] = x[i] << 8 | x[i] >> 8;
  reversed[i] = bit_reverse(as_uchar2(x[i]));
}

kernel void beside_a_division(global ulong4 *y, global const ulong *a, global const ulong *b) {
  size_t i = get_global_id(0);
  y[i] = (ulong4)(add_sat(a[i], b[i]), sub_sat(a[i], b[i]), a[i] / b[i], (long)(a[i] << 4) > -256);
}

// Each bound has a word in common with some of the values.
kernel void bounds(global int2 *y, global const long *x) {
  size_t i = get_global_id(0);
  y[i] = (int2)(x[i] > 0x580000000, x[i] < 0x580000000);
}
