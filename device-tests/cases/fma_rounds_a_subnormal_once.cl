// The product is 2^-1075 (1 - 2^-104), which looks like a tie once it is rounded to 53 bits.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 double 0x1.0000000000001p-537
arg_in: 1 double 0x1.ffffffffffffep-539
arg_in: 2 double2 0x1p-1074 0x1.0000000000002p-1023
arg_out: 3 buffer double2[1] 0x1p-1074 0x1.0000000000002p-1023
!*/
kernel void k(double a, double b, double2 c, global double2 *out) { *out = fma((double2)a, (double2)b, c); }
