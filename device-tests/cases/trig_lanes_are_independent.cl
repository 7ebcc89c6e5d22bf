// A huge lane sends the vector down the slow reduction, which must not disturb a tiny one.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 float4 0x1.9c511ep-29 0x1.7d784p+25 0x1p-100 0x1p-1
arg_out: 1 buffer float4[2] \
  0x1.9c511ep-29 0x1.a6bb2cp-1 0x1p-100 0x1.eaee88p-2 \
  0x1p+0 0x1.20dd2cp-1 0x1p+0 0x1.c1528p-1 tolerance 1 ulp
!*/
kernel void k(float4 x, global float4 *out) {
  out[0] = sin(x);
  out[1] = cos(x);
}
