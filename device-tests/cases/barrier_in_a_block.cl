// The block's literal holds the address of a function that waits. The group has two dimensions.
/*!
[config]
kernel_name: k
dimensions: 2
global_size: 2 2 0
local_size: 2 2 0

[test]
arg_out: 0 buffer int[4] 3 2 1 0
!*/
kernel void k(global int *out) {
  local int cells[4];
  local int *shared = cells;
  int own = get_local_linear_id();
  void (^publish)(void) = ^{
    shared[own] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
  };
  publish();
  out[own] = cells[3 - own];
}
