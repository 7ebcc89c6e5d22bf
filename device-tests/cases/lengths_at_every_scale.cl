// The squares of these lanes overflow or underflow, and their lengths do not.
/*!
[config]
kernel_name: k

[test]
name: huge
arg_in: 0 float2 0x1.8p+81 0x1p+82
arg_in: 1 float2 -0x1.8p+81 -0x1p+82
arg_out: 2 buffer float[2] 0x1.4p+82 0x1.4p+83

[test]
name: tiny
arg_in: 0 float2 0x1.8p-89 0x1p-88
arg_in: 1 float2 0 0
arg_out: 2 buffer float[2] 0x1.4p-88 0x1.4p-88

[test]
name: subnormal
arg_in: 0 float2 0x3p-149 0x4p-149
arg_in: 1 float2 0x3p-149 0
arg_out: 2 buffer float[2] 0x5p-149 0x4p-149

[test]
name: a difference from the largest float, whose rounding error overflows in Knuth's sum
arg_in: 0 float2 0 -0x1.9e9f78p+124
arg_in: 1 float2 -0x1p+126 -0x1.fffffep+127
arg_out: 2 buffer float[2] 0x1.9e9f78p+124 0x1.dda47cp+127 tolerance 1 ulp
!*/
kernel void k(float2 p, float2 q, global float *out) {
  out[0] = length(p);
  out[1] = distance(p, q);
}
