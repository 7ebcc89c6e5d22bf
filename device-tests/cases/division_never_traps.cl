// Dividing by zero, or the least number by -1, gives some value. A vector select evaluates both arms.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 int4 7 -2147483648 -7 -2147483648
arg_in: 1 int4 0 -1 2 2
arg_in: 2 ulong 0
arg_out: 3 buffer int4[3] 0 0 -3 -1073741824  0 0 -1 0  0 0 0 0
!*/
kernel void k(int4 a, int4 b, ulong zero, volatile global int4 *out) {
  out[0] = b > 0 ? a / b : 0;
  out[1] = b > 0 ? a % b : 0;
  out[2] = (int4)(a.x / b.x, a.y % b.y, 5 / zero, 5 % zero);
  out[2] = 0;
}
