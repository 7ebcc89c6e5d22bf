// A fence waits for no other work-item, so each may pass another number of them.
/*!
[config]
dimensions: 1
global_size: 64 0 0
local_size: 64 0 0
kernel_name: k

[test]
arg_in: 0 buffer int[64] repeat 0
arg_out: 1 buffer int[64] repeat 1
!*/
kernel void k(volatile global int *counts, global int *out) {
  int i = get_global_id(0);
  while (atomic_inc(counts + i) < i)
    mem_fence(CLK_GLOBAL_MEM_FENCE);
  out[i] = counts[i] - i;
}
