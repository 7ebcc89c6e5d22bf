// IGC's barriers, ballots, copies and casts.
/*!
[config]
clc_version_min: 20
kernel_name: k
global_size: 4 0 0
local_size: 4 0 0

[test]
arg_in: 0 buffer uint[4] 10 20 30 40
arg_out: 1 buffer uint4[4] 40 0 10 1  30 1 10 1  20 2 10 1  10 3 10 1
!*/
#include <clforge_igc.h>

kernel void k(global uint *in, global uint4 *out) {
  local uint shared[4];
  uint i = get_local_id(0), x;
  __builtin_IB_memcpy_global_to_private((private uchar *)&x, (global uchar *)(in + i), 4, 4);
  __builtin_IB_memcpy_private_to_local((local uchar *)(shared + i), (private uchar *)&x, 4, 4);
  __builtin_IB_memfence(1, 0, 0, 0, 0, 0, 0);
  __builtin_IB_thread_group_barrier_signal();
  __builtin_IB_thread_group_barrier_wait();
  x = shared[3 - i];
  __builtin_IB_thread_group_barrier();
  bool knows_spaces = __builtin_IB_to_local(shared + 1) == shared + 1 &&
                      __builtin_IB_to_private(&x) == &x && !__builtin_IB_to_local(in);
  out[i] = (uint4)(x, __builtin_IB_simd_lane_id(), __builtin_IB_WaveBallot(i & 1), knows_spaces);
}
