// A struct has the layout of spir64 on every target, and each work-item has its own copy.
/*!
[config]
kernel_name: k
global_size: 2 0 0
local_size: 2 0 0

[test]
arg_in: 0 int16 7 0 0 0 0 0 0 0 1 2 3 4 5 6 7 8
arg_in: 1 char -3
arg_out: 2 buffer int[2] 13 13
!*/
typedef struct {
  char first;
  int8 second;
} pair;

kernel void k(pair p, char narrow, global int *out) {
  p.first++;
  out[get_global_id(0)] = p.first + p.second.s7 + narrow;
}
