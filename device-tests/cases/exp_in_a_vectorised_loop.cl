// Enough work-items for the vectorised loop and its remainder, computing in place.
/*!
[config]
kernel_name: k
global_size: 37 0 0
local_size: NULL

[test]
arg_in: 0 buffer double[37] repeat -0x1.31000000000dp-6 -746 710
arg_out: 0 buffer double[37] repeat 0x1.f68e9226f16d1p-1 0 inf tolerance 1 ulp
!*/
kernel void k(global double *x) {
  size_t i = get_global_id(0);
  x[i] = exp(x[i]);
}
