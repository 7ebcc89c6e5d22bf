// With SVE, LLVM 22 aborts on a vector of bytes whose lanes come from three or four wider vectors.
/*!
[config]
global_size: 1 0 0

[test]
kernel_name: swizzled
arg_in: 0 buffer char8[1] repeat 100
arg_out: 0 buffer char8[1] 100 104 108 112 116 120 124 125
arg_in: 1 buffer int16[2] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15  16 17 18 19 20 21 22 23 24 25 26 27 281 29 30 31

[test]
kernel_name: strided
global_size: 64 0 0
arg_in: 0 buffer uchar[64] repeat 10 20
arg_out: 0 buffer uchar[64] repeat 11 25
arg_in: 1 buffer int[256] repeat 257 2 3 4 -251 6 7 8
!*/
kernel void swizzled(global char8 *y, global const volatile int16 *x) {
  int16 a = x[0], b = x[1];
  *y += convert_char8((int8)(a.s048c, b.s048c));
}

kernel void strided(global uchar *y, global const int *x) {
  size_t i = get_global_id(0);
  y[i] += x[4 * i];
}
