// In each kernel the block with the sum comes, in the function, before blocks that lead to it.
/*!
[config]
global_size: 16 0 0
local_size: 16 0 0

[test]
kernel_name: strided
arg_out: 0 buffer int[16] repeat 190

[test]
kernel_name: nested
arg_out: 0 buffer int[16] repeat 1472

[test]
kernel_name: jumping
arg_out: 0 buffer int[16] repeat 16
!*/
kernel void strided(global int *out) {
  int lane = get_local_id(0), own = 0;
  for (int i = lane; i < 20; i += 16)
    own += i;
  own = sub_group_reduce_add(own);
  if (own > 0)
    out[lane] = own;
}

// In each outer iteration, the inner loop counts 16, 12, 8 and 4 lanes, which is 480 over all of them, and the sum
// after it adds 256.
kernel void nested(global int *out) {
  int lane = get_local_id(0), own = 0;
  for (int outer = 0; outer < 2; outer++) {
    for (int inner = 0; inner <= lane / 4; inner++)
      own += sub_group_non_uniform_reduce_add(1);
    own += sub_group_reduce_add(1);
  }
  own = sub_group_reduce_add(own);
  if (own > 0)
    out[lane] = own;
}

kernel void jumping(global int *out) {
  int lane = get_local_id(0);
  if (lane % 2 == 1)
    goto aside;
back:
  out[lane] = sub_group_reduce_add(1);
  if (lane > 99)
    out[lane] = 0;
  return;
aside:
  if (lane == 3)
    out[lane] = 0;
  goto back;
}
