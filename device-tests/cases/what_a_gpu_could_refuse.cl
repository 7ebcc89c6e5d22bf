// More local memory than CUDA's static 48 KiB, a smaller last group beside a required size, a name that is not
// ASCII, and printf with a string in the constant space.
/*!
[config]
kernel_name: größe
global_size: 6 0 0
local_size: 4 0 0

[test]
arg_out: 0 buffer int[6] 6 6 6 6 9 9
!*/
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void größe(global int *out) {
  local int wide[15000];
  size_t i = get_local_id(0);
  wide[14999 - i] = get_global_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = work_group_reduce_add(wide[14999 - (i ^ 1)]) + printf("%s %v2d\n", "at", (int2)i);
}
