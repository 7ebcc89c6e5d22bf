// Directed conversions to half keep the sign of zero and stop at the largest half. A double just above a tie rounds once.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 float -0x1.8p-26
arg_in: 1 int 70000
arg_in: 2 double 0x1.0020000001p0
arg_out: 3 buffer ushort[8] 0x8000 0x8000 0x8001 0x7bff 0x7c00 0xfbff 0x3c01 0x3c00
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(float tiny, int big, double above_a_tie, global half *out) {
  out[0] = convert_half_rtz(tiny);
  out[1] = convert_half_rtp(tiny);
  out[2] = convert_half_rtn(tiny);
  out[3] = convert_half_rtn(big);
  out[4] = convert_half_rtp(big);
  out[5] = convert_half_rtp(-big);
  vstore_half(above_a_tie, 6, out);
  vstore_half_rtz(above_a_tie, 7, out);
}
