// NVIDIA's assembler converts a real number to an integer if a store takes only its low bits.
/*!
[config]
kernel_name: k
global_size: 2 0 0

[test]
arg_out: 0 buffer uchar[4] 0x11 0xfe  0x01 0xff
arg_out: 1 buffer ushort2[2] 0x4211 0x7890  0xfffe 0x0001
arg_out: 2 buffer uint[2] 0x34567890 0x00000001
arg_in: 3 buffer float[2] 0x1.008422p+3 -0x1.fffffcp+0
arg_in: 4 buffer double[2] 0x1.0000034567890p+5 -0x1.0000000000001p-2
arg_in: 5 buffer half[2] 0x1.004p+2 -0x1.ffcp+0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(global uchar *bytes, global ushort2 *pairs, global uint *words, global const float *f,
              global const double *d, global const half *h) {
  size_t i = get_global_id(0);
  bytes[i] = as_uint(2 * f[i]);
  bytes[2 + i] = as_ushort((half)(h[i] + h[i]));
  pairs[i] = (ushort2)(as_uint(4 * f[i]), as_ulong(4 * d[i]));
  words[i] = as_ulong(2 * d[i]);
}
