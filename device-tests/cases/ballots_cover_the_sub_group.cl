// Each work-item finds its own bit, and a ballot of all has as many bits as its sub-group has lanes.
// Bits are counted and found up to the size of the largest sub-group, in a smaller one too.
/*!
[config]
kernel_name: k
require_device_extensions: cl_khr_subgroup_ballot
global_size: 40 0 0
local_size: 40 0 0

[test]
arg_out: 0 buffer int4[40] repeat 1 1 1 1
!*/
kernel void k(global int4 *out) {
  uint4 bits = popcount(sub_group_ballot(1));
  out[get_global_id(0)] = (int4)(sub_group_ballot_find_lsb(get_sub_group_eq_mask()) == get_sub_group_local_id(),
                                 bits.x + bits.y + bits.z + bits.w == get_sub_group_size(),
                                 sub_group_ballot_bit_count((uint4)~0U) == get_max_sub_group_size(),
                                 sub_group_ballot_find_msb((uint4)~0U) == get_max_sub_group_size() - 1);
}
