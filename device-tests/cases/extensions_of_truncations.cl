// LLVM 22 aborts on the first two statements with SVE, and makes invalid SPIR-V of the third. Its SPIR-V back end
// aborts on the fourth, which extends a mask twice.
/*!
[config]
kernel_name: k
global_size: 1 0 0

[test]
arg_out: 0 buffer float4[1] 1 65535 0 32768
arg_out: 1 buffer uint4[1] 1 2 65535 40000
arg_out: 2 buffer short2[1] 1 0
arg_in: 3 buffer ulong4[2] 0x10001 0xffffffffffffffff 0x100000000 0x8000  0x10001 2 3 4
arg_in: 4 buffer float8[1] 1.5 2 65535 40000 5 6 7 8
arg_out: 5 buffer ushort8[1] 1 2 65535 40000 5 6 7 8
arg_out: 6 buffer uchar2[1] 199 0
arg_in: 6 buffer uchar2[1] 200 100
!*/
kernel void k(global float4 *reals, global uint4 *words, global short2 *parities, global const ulong4 *x,
              global const float8 *y, global ushort8 *all, global uchar2 *bytes) {
  *reals = convert_float4(convert_ushort4(x[0]));
  *words = convert_uint4((*all = convert_ushort8(*y)).lo);
  *parities = rotate(as_short2(as_ushort2(convert_short2_sat(x[1].lo)) << (ushort)15), (short2)1);
  *bytes = mul_hi(*bytes, convert_uchar2((*y).s01 < 2));
}
