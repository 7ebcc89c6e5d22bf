// Squares that overflow, zeros, an infinity beside a number, and an infinity beside NaN.
/*!
[config]
kernel_name: k
global_size: 4 0 0

[test]
arg_in: 0 buffer float2[4] 0x1.8p+101 0x1p+102  0 -0.0  -inf -2  inf nan
arg_out: 0 buffer float2[4] 0x1.333334p-1 0x1.99999ap-1  0 -0.0  -1 -0.0  nan nan
!*/
kernel void k(global float2 *p) { p[get_global_id(0)] = normalize(p[get_global_id(0)]); }
