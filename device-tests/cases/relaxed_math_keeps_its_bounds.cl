// Three ways past the relaxed bounds: x86's reciprocal estimate, a tangent with a short reduction, and a
// constant that is folded into a builtin's own scaling and underflows.
/*!
[config]
kernel_name: k
build_options: -cl-fast-relaxed-math

[test]
arg_in: 0 float4 0x1.04afep+0 1e8 1e6 0
arg_out: 1 buffer float4[1] repeat 0x1.f6cb66p-1 tolerance 2 ulp
arg_out: 2 buffer float[2] -2.563779 -0.3736244 tolerance 8191 ulp
arg_out: 3 buffer float[1] 5e-33 tolerance 1 ulp
!*/
kernel void k(float4 x, global float4 *quotient, global float *tangent, global float *tiny) {
  *quotient = 1.0f / (float4)(x.x, x.x + x.w, x.x - x.w, x.x + 2 * x.w);
  tangent[0] = tan(x.y);
  tangent[1] = tan(x.z);
  *tiny = acospi(x.w) * 1e-32f;
}
