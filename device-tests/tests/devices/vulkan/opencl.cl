// The builtins that reach the intrinsics which only spirv64 uses.
/*!
[config]
kernel_name: k
global_size: 4 0 0
local_size: 2 0 0
global_offset: 10 0 0

[test]
arg_in: 0 buffer int4[4] 1 2 3 4  1 -2 3 4  -1 -2 -3 -4  0 0 0 -1
arg_out: 1 buffer int8[4] 0 0 4 2 2 0 1 1  1 0 4 2 2 1 1 1  1 1 4 2 2 0 1 1  0 0 4 2 2 1 1 1
!*/
kernel void k(global const int4 *in, global int8 *out) {
  size_t i = get_global_id(0) - get_global_offset(0);
  out[i] = (int8)(any(in[i] == -2), all(in[i]), get_global_size(0), get_local_size(0), get_num_groups(0),
                  get_local_id(0), get_max_sub_group_size() > 0, to_global(out) == out);
}
