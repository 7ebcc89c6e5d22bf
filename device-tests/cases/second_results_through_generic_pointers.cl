// A function that takes generic pointers passes them on, whichever memory they came from.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 float -2.75
arg_out: 1 buffer float[6] 0.25 -3 -0.75 -2 -0.6875 0.25
arg_out: 2 buffer int[3] 2 -3 -1
!*/
__attribute__((noinline)) void split(float x, float *reals, int *exponent, int *quotient, int *sign) {
  reals[0] = fract(x, reals + 1);
  reals[2] = modf(x, reals + 3);
  reals[4] = frexp(x, exponent);
  reals[5] = remquo(x, 1.0f, quotient);
  lgamma_r(x, sign);
}

kernel void k(float x, global float *reals, global int *integers) {
  local int quotient;
  int sign;
  split(x, reals, integers, &quotient, &sign);
  integers[1] = quotient;
  integers[2] = sign;
}
