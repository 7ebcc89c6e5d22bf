// At and past both limits, and NaN, which gives 0.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 float4 0x1p31 -0x1p32 nan 0x1.fffffep30
arg_out: 1 buffer int4[1] 2147483647 -2147483648 0 2147483520
arg_out: 2 buffer uint4[1] 2147483648 0 0 2147483520
!*/
kernel void k(float4 x, global int4 *out, global uint4 *out_unsigned) {
  *out = convert_int4_sat(x);
  *out_unsigned = convert_uint4_sat(x);
}
