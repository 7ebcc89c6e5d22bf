// A butterfly on each side of a barrier. The two values that cross it must stay two.
/*!
[config]
kernel_name: k
global_size: 16 0 0
local_size: 16 0 0

[test]
arg_in: 0 buffer double2[16] repeat 1 2  3 4
arg_in: 1 double 0.5
arg_out: 0 buffer double2[16] repeat 2 2  5.5 4.5
!*/
double2 butterfly(double2 v, double w) { return (double2)(fma(w, v.y, v.x), fma(-w, v.y, v.x)); }

kernel void k(global double2 *x, double w) {
  double2 between = butterfly(x[get_global_id(0)], w);
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = butterfly(between, w);
}
