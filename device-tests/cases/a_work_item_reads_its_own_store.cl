// A work-item reads back what it has just stored, through a pointer that LLVM cannot relate to the first.
// Told that work-items are independent, the vectoriser would join the two strided stores after the load.
/*!
[config]
kernel_name: k
global_size: 64 0 0
local_size: 64 0 0

[test]
arg_in: 0 int 0
arg_out: 1 buffer int[128] repeat 5 6
!*/
kernel void k(int zero, global int *out) {
  size_t i = get_global_id(0);
  global const int *same = out + zero;
  out[2 * i] = 5;
  out[2 * i + 1] = same[2 * i] + 1;
}
