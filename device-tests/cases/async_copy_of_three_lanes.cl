// A copy of 3-vectors steps by four elements. In OpenCL C 1.2 the wait takes a private pointer.
/*!
[config]
kernel_name: k
clc_version_max: 12

[test]
arg_in: 0 buffer int[8] 1 2 3 4 5 6 7 8
arg_out: 1 buffer int[6] 1 2 3 5 6 7
!*/
kernel void k(global const int3 *in, global int *out) {
  local int3 copy[2];
  event_t done = async_work_group_copy(copy, in, 2, 0);
  wait_group_events(1, &done);
  for (int n = 0; n < 2; n++)
    vstore3(copy[n], n, out);
}
