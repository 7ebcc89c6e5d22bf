// The checks count all NaNs as one. Here the bits show.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 uint 5
arg_out: 1 buffer ulong[4] 0x7e05 0x7fc00005 0x7ff8000000000005 0x7fffffff
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(uint code, global ulong *out) {
  out[0] = as_ushort(nan((ushort)code));
  out[1] = as_uint(nan(code));
  out[2] = as_ulong(nan((ulong)code));
  out[3] = as_uint(nan(code | ~code));
}
