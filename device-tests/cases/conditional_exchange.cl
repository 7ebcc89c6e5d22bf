// Under a condition, a work-item reads a word and then overwrites it. LLVM 22 would move a masked load past that store.
// `exchange_all` does so in a loop of one work-item, and `exchange_own` once in each.
/*!
[config]
global_size: 1 0 0

[test]
kernel_name: exchange_all
arg_in: 0 buffer int[128] repeat 1 2
arg_out: 1 buffer int[128] repeat 1 9
arg_in: 2 int 128

[test]
kernel_name: exchange_own
global_size: 128 0 0
local_size: 64 0 0
arg_in: 0 buffer int[128] repeat 1 2
arg_out: 1 buffer int[128] repeat 1 9
arg_in: 2 int 128
!*/
void exchange(global int *restrict words, global int *restrict out, int k, int n) {
  int old = 9;
  if (k % 2 == n % 2) {
    old = words[k];
    words[k] = 7;
  }
  out[k] = old;
}

kernel void exchange_all(global int *restrict words, global int *restrict out, int n) {
  for (int k = 0; k < n; k++)
    exchange(words, out, k, n);
}

kernel void exchange_own(global int *restrict words, global int *restrict out, int n) {
  exchange(words, out, get_global_id(0), n);
}
