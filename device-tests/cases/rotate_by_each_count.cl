// The count differs by work-item, and passes 16 and 32.
/*!
[config]
kernel_name: k
global_size: 8 0 0
local_size: 8 0 0

[test]
arg_in: 0 uint 0x80000003
arg_out: 1 buffer uint[8] 0x80000003 0x70 0xe00 0x1c000 0x380000 0x7000000 0xe0000000 0x1c
!*/
kernel void k(uint x, global uint *out) { out[get_global_id(0)] = rotate(x, 5 * (uint)get_global_id(0)); }
