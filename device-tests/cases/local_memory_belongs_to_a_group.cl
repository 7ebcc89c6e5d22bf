// Groups run on several threads at once, and each must have its own variables and local argument.
/*!
[config]
kernel_name: k
global_size: 4096 0 0

[test]
arg_in: 0 local int[64]
arg_out: 1 buffer int[4096] repeat 0
!*/
kernel void k(volatile local int *passed, global int *wrong) {
  volatile local char flag;
  volatile local int4 own[16];
  int id = get_group_id(0);
  int count = 0;
  flag = 1;
  for (int i = 0; i < 64; i++)
    passed[i] = ((volatile local int *)own)[i] = id;
  own[3] = -id;
  for (int i = 0; i < 640; i++)
    count += passed[i % 64] != id || own[3].y != -id || own[4].x != id || flag != 1;
  wrong[id] = count;
}
