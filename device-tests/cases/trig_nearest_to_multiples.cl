// The doubles nearest to a multiple of pi/2, over the whole range and within the fast reduction,
// found from continued fractions. The expected values are from mpmath.
/*!
[config]
kernel_name: k
global_size: 8 0 0
local_size: NULL

[test]
arg_in: 0 buffer double[8] \
  0x1.6ac5b262ca1ffp+849 0x1.6ac5b262ca1ffp+850 0x1.6c6cbc45dc8dep+5 0x1.6c6cbc45dc8dep+6 \
  0x1.065c829d6873p+39 0x1.bb23eaa3db16dp+38 0x1.de5e5054e921bp+34 0x1.fffffffffffffp+1023
arg_out: 1 buffer double2[8] \
  0x1p+0 -0x1.14ae72e6ba22fp-61 -0x1.14ae72e6ba22fp-60 -0x1p+0 \
  0x1p+0 -0x1.6d61b58c99c43p-61 -0x1.6d61b58c99c43p-60 -0x1p+0 \
  0x1p+0 0x1.14e87fd83e16cp-56 -0x1p+0 0x1.6b244e2e34dap-53 \
  0x1p+0 -0x1.5361ee6553188p-54 0x1.452fc98b34e97p-8 -0x1.fffe62ecfab75p-1 tolerance 1 ulp
!*/
kernel void k(global const double *x, global double2 *out) {
  size_t i = get_global_id(0);
  out[i] = (double2)(sin(x[i]), cos(x[i]));
}
