// NVIDIA's Vulkan driver gets each of these wrong if it recognises the operation: a conversion whose upper word is unused,
// a byte swap, a 64-bit division, and a sign extension that is shifted by 31. Beside a division of floats, it also gets
// saturation, the comparison of a shifted value, a low bit, part of a byte swap and the count of a byte's bits wrong.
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

[test]
kernel_name: remainders
global_size: 1 0 0
arg_out: 0 buffer ulong4[1] 0x8978 0x6dcba987654334e 0x8000010b 0x178
arg_in: 1 buffer ulong4[1] 0x123456789abcdef0 0xfedcba9876543210 0x8000000000000001 0xffffffff
arg_in: 2 buffer ulong4[1] 0x10001 0x7fffffffffffffe 0xfffffffb 0x1234567

[test]
kernel_name: beside_a_real_division
arg_out: 0 buffer ulong2[4] 0x0 0x5 0x2ffffffff 0x200000003 0x7f6e5d4c3b2a1896 0x123456789abcdef6 0xfffffffffffffffd 0x1
arg_out: 1 buffer uint[4] 0x44331122 0x7 0xcdab0000 0x7
arg_out: 2 buffer float[4] 0.5 2 4 0.25
arg_in: 2 buffer float[4] 6 1.5 0.75 12
arg_in: 3 buffer ulong[4] 0x0 0x100000000 0x123456789abcdef1 0xfffffffffffffffe
arg_in: 4 buffer ulong[4] 0x5 0x300000003 0x7 0x8000000000000001
arg_in: 5 buffer uchar4[4] 0x44 0x33 0x22 0x11  0x1 0x0 0xff 0x80  0xcd 0xab 0x0 0x0  0xef 0xbe 0xad 0xde

[test]
kernel_name: shifts
arg_out: 0 buffer ulong4[4] 0x80000000 0x1000000000 0x10000000000 0x80000000 0xffffffff80000000 0xfffffff00000000f 0xffffff0000000000 0xffffffff80007fff 0x143549db80000000 0x86a93b7000000002 0x6a93b70000000000 0x143549db80000000 0xc000000000000000 0x8 0x0 0xc000000000007fff
arg_in: 1 buffer int[4] 1 -1 678073271 -2147483648

[test]
kernel_name: narrow_rotations
arg_out: 0 buffer ushort2[4] 0x6d08 0xd103 0xff0f 0x100 0x100 0x3502 0xff0f 0xcd0b
arg_out: 1 buffer uchar[4] 2 1 2 4
arg_in: 2 buffer ushort2[4] 0x86c 0x53d0 0xffff 0x8000 0x0 0x1234 0x7ffe 0xabcd
arg_in: 3 buffer uchar[16] 0x11 0xf7 0x33 0x7b  0xff 0x1 0xff 0x1  0xf 0x80 0xf0 0xf3  0xaa 0x55 0xcc 0x0
arg_out: 4 buffer float[4] 0.5 2 4 0.25
arg_in: 4 buffer float[4] 6 1.5 0.75 12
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

kernel void remainders(global ulong4 *y, global const ulong4 *a, global const ulong4 *b) {
  *y = *a % *b + 256;
}

kernel void beside_a_real_division(global ulong2 *y, global uint *swizzled, global float *real,
                                   global const ulong *a, global const ulong *b,
                                   global const uchar4 *bytes) {
  size_t i = get_global_id(0);
  ulong product = a[i] * b[i];
  y[i] = (ulong2)(sub_sat(product, 1UL), (product + (product > b[i])) & 1 ? 1 : a[i] ^ b[i]);
  uint word = as_uint(bytes[i].s2310);
  swizzled[i] = word & 4 ? 7 : word;
  real[i] = 3 / real[i];
}

kernel void shifts(global ulong4 *y, global const int *x) {
  size_t i = get_global_id(0);
  ulong wide = x[i];
  y[i] = (ulong4)(wide << 31, rotate(wide << 32, 4UL), wide << 40, rotate(wide << 16, 15UL));
}

kernel void narrow_rotations(global ushort2 *y, global uchar *counts, global const ushort2 *x,
                             global const uchar *bytes, global float *real) {
  size_t i = get_global_id(0);
  real[i] = 3 / real[i];
  y[i] = rotate((x[i] | (ushort)1) << (ushort)4, (ushort2)4);
  uchar count = popcount(bytes[4 * i + 3]), rotated = rotate(count, (uchar)4);
  uchar chosen = bytes[4 * i + 3] > count ? rotated : bytes[4 * i + 1];
  counts[i] = popcount(chosen);
}
