// A widened call runs in every lane, and only the chosen lanes may keep its result.
/*!
[config]
kernel_name: k
global_size: 64 0 0
local_size: NULL

[test]
arg_in: 0 buffer float[64] repeat 8 -3 0.25 -0
arg_in: 1 int 60
arg_in: 2 buffer float[64] repeat 7
arg_out: 2 buffer float[64] \
  3 0.125 -2 1 3 0.125 -2 1 3 0.125 -2 1 3 0.125 -2 1 \
  3 0.125 -2 1 3 0.125 -2 1 3 0.125 -2 1 3 0.125 -2 1 \
  3 0.125 -2 1 3 0.125 -2 1 3 0.125 -2 1 3 0.125 -2 1 \
  3 0.125 -2 1 3 0.125 -2 1 3 0.125 -2 1 7 7 7 7
!*/
kernel void k(global const float *x, int count, global float *out) {
  int i = get_global_id(0);
  if (i < count)
    out[i] = x[i] > 0 ? log2(x[i]) : exp2(x[i]);
}
