// Both variables stay in memory, and their alignments do not fit in a signed byte.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 buffer long[16] repeat 1
arg_out: 1 buffer long[16] repeat 5
!*/
__attribute__((noinline)) long16 two_sums(long16 x, long16 *first, int *zero) {
  *first = x + 1 + *zero;
  *zero = (size_t)zero % 512;
  return x + 2;
}

kernel void k(global const long16 *x, global long16 *out) {
  long16 first;
  int zero __attribute__((aligned(512))) = 0;
  long16 second = two_sums(*x, &first, &zero);
  *out = first + second + zero;
}
