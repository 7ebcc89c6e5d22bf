// Each cast gives the pointer for its own space and null for the others, with and without a barrier, which
// moves private memory into a coroutine's frame.
/*!
[config]
global_size: 2 0 0
local_size: 2 0 0

[test]
kernel_name: plain
arg_in: 0 local int[2]
arg_out: 1 buffer int[10] repeat 1 2 2 4 1

[test]
kernel_name: waiting
arg_in: 0 local int[2]
arg_out: 1 buffer int[10] repeat 1 2 2 4 1
!*/
global int everyones;

int spaces(int *p) {
  return (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p) +
         8 * ((to_global(p) != 0) + (to_local(p) != 0) + (to_private(p) != 0) - 1);
}

void sort(global int *out, local int *declared, local int *passed, int *own) {
  out += 5 * get_local_id(0);
  int *pointers[5] = {out, declared, passed + 1, own, &everyones};
  for (int n = 0; n < 5; n++)
    out[n] = spaces(pointers[n]);
}

kernel void plain(local int *passed, global int *out) {
  local int declared;
  int own;
  sort(out, &declared, passed, &own);
}

kernel void waiting(local int *passed, global int *out) {
  local int declared;
  int own;
  int *volatile kept = &own;
  barrier(CLK_LOCAL_MEM_FENCE);
  sort(out, &declared, passed, kept);
}
