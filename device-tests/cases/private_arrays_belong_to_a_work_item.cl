// The iterations of the work-item loop share one stack slot for a private array, so that loop must not be vectorised.
/*!
[config]
kernel_name: k
global_size: 256 0 0
local_size: NULL

[test]
arg_in: 0 buffer int[256] repeat 0 1 2 3
arg_out: 0 buffer int[256] repeat 5 6 7 8

[test]
kernel_name: in_a_callee
arg_in: 0 buffer int[256] repeat 0 1 2 3
arg_out: 0 buffer int[256] repeat 5 6 7 8
!*/
int through_memory(int x) {
  int slots[4] = {5, 5, 5, 5};
  slots[x & 3] += x;
  return slots[0] + slots[1] + slots[2] + slots[3] - 15;
}

kernel void k(global int *x) { x[get_global_id(0)] = through_memory(x[get_global_id(0)]); }

__attribute__((noinline)) size_t id(void) { return get_global_id(0); }

kernel void in_a_callee(global int *x) { x[id()] = through_memory(x[id()]); }
