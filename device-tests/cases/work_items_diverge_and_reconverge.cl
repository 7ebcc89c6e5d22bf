// A ballot names the lanes that are active: in each branch, in each iteration of a loop that they skip through
// and leave at different times, and after it.
/*!
[config]
kernel_name: k
global_size: 4 0 0
local_size: 4 0 0

[test]
arg_out: 0 buffer uint4[4] 0x5 0x5 3 0xf  0xa 0xa 3 0xf  0x5 0x54 3 0xf  0xa 0xa8 3 0xf
!*/
uint active(void) { return sub_group_ballot(1).x; }

kernel void k(global uint4 *out) {
  uint lane = get_sub_group_local_id();
  uint4 seen = 0;
  if (lane % 2 == 0)
    seen.x = active();
  else
    seen.x = active();
  uint turn = 0;
  while (turn <= lane) {
    if ((turn++ + lane) % 2 == 1)
      continue;
    seen.y = seen.y << 4 | active();
  }
  seen.z = sub_group_reduce_max(lane);
  seen.w = active();
  out[lane] = seen;
}
