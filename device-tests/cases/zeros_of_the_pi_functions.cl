// The specification gives the sign of each of these zeros.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 float4 3 -5 -3 4
arg_in: 1 float4 2.5 1.5 -0.5 -1.5
arg_in: 2 double2 0 -0.0
arg_out: 3 buffer float4[3] 0 -0.0 -0.0 0  -0.0 0 0 0  0 0 0 0
arg_out: 4 buffer double2[3] 0 -0.0  0 -0.0  0 -0.0
!*/
kernel void k(float4 whole, float4 halves, double2 zeros, global float4 *out, global double2 *angles) {
  out[0] = sinpi(whole);
  out[1] = tanpi(whole);
  out[2] = cospi(halves);
  angles[0] = atanpi(zeros);
  angles[1] = asinpi(zeros);
  angles[2] = atan2pi(zeros, (double2)1);
}
