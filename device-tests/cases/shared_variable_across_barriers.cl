// A work-item reads a program-scope variable, overwrites it, and uses what it read after a barrier. The value must be
// kept, although its address is the same in every work-item.
/*!
[config]
build_options: -cl-std=CL2.0
global_size: 32 0 0
local_size: 32 0 0

[test]
kernel_name: keep
arg_out: 0 buffer int[32] repeat 3
arg_in: 1 buffer int[32] repeat 1
arg_out: 2 buffer int[32] repeat 2
!*/
global int shared;

kernel void keep(global int *seen, global int *input, global int *marks) {
  int i = get_local_id(0), before = 0;
  if (i == 0)
    shared = 3;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (i == 0)
    before = shared;
  marks[i] = 1;
  if (input[i] >= 0 && i == 0)
    shared = 7;
  barrier(CLK_GLOBAL_MEM_FENCE);
  marks[i] = 2;
  if (input[i] > 5)
    marks[i] = 3;
  seen[i] = i == 0 ? before : 3;
}
