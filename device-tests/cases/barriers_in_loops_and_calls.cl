// A tree sum whose barrier is in a loop in a function that is not to be inlined. The last group is smaller,
// the pointers are restricted, and a private array and a struct argument live across the barriers.
/*!
[config]
kernel_name: k
global_size: 150 0 0
local_size: 64 0 0

[test]
arg_in: 0 local int[64]
arg_in: 1 int2 3 4
arg_out: 2 buffer int[3] 2272 6368 3135
!*/
typedef struct { int base, bonus; } options;

__attribute__((noinline)) int sum(local int *restrict t, int own) {
  size_t i = get_local_id(0), size = get_local_size(0);
  t[i] = own;
  for (size_t step = 32; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step && i + step < size)
      t[i] += t[i + step];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return t[0];
}

kernel void k(local int *restrict t, options given, global int *out) {
  int kept[8];
  for (int n = 0; n < 8; n++)
    kept[n] = n * given.bonus;
  int total = sum(t, get_global_id(0) + kept[given.base - 2]);
  if (get_local_id(0) == get_local_size(0) - 1)
    out[get_group_id(0)] = total + kept[given.base] - 12;
}
