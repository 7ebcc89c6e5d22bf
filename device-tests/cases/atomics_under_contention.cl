// Work-groups on all the CPU's threads update the same few words. The last is a plain counter under
// a lock.
/*!
[config]
kernel_name: k
global_size: 262144 0 0
local_size: 64 0 0

[test]
arg_in: 0 buffer uint[6] 0 0 0 0 0 0
arg_in: 1 buffer long[1] 0
arg_in: 2 buffer float[1] 0
arg_in: 3 buffer double[1] 0
arg_out: 0 buffer uint[6] 262144 786432 262143 0 0 262144
arg_out: 1 buffer long[1] -0x4000000000000
arg_out: 2 buffer float[1] 262144
arg_out: 3 buffer double[1] -131072
!*/
kernel void k(volatile global uint *words, volatile global atomic_long *wide,
              volatile global atomic_float *single, volatile global atomic_double *precise) {
  uint id = get_global_id(0);
  atomic_inc(words);
  for (uint old = 0, seen; (seen = atomic_cmpxchg(words + 1, old, old + 3)) != old;)
    old = seen;
  atomic_max(words + 2, id);
  atomic_xor(words + 3, id);
  atomic_fetch_sub_explicit(wide, 1L << 32, memory_order_relaxed);
  atomic_fetch_add(single, 1.0f);
  atomic_fetch_sub(precise, 0.5);

  volatile global atomic_flag *lock = (volatile global atomic_flag *)(words + 4);
  while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire))
    ;
  ((global uint *)words)[5]++;
  atomic_flag_clear_explicit(lock, memory_order_release);
}
