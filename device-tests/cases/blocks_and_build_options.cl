// A block that asks for its work-item, and an inline function, under options that are only hints.
/*!
[config]
kernel_name: k
build_options: -O0 -g -cl-denorms-are-zero -Werror
global_size: 3 0 0

[test]
arg_in: 0 int 10
arg_out: 1 buffer int[3] 10 11 12
!*/
inline size_t id(void) { return get_global_id(0); }

kernel void k(int base, global int *out) {
  int (^value)(void) = ^{ return base + (int)get_global_id(0); };
  out[id()] = value();
}
