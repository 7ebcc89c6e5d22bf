// The broadcasts and shuffles of one SCALAR. Part of broadcast.cl.

OVERLOADED vscalar moved(enum move move, vscalar x, uint lane) {
#pragma unroll
  for (int i = 0; i < WIDTH; i++) {
    ulong bits = AS(UNSIGNED_OF(SCALAR), (SCALAR)LANE(x, i));
    ulong high = BITS_OF(SCALAR) > 32 ? moved_word(move, (uint)(bits >> 32), lane) : 0;
    LANE(x, i) = AS(SCALAR, (UNSIGNED_OF(SCALAR))(high << 32 | moved_word(move, (uint)bits, lane)));
  }
  return x;
}

EXPORT vscalar _cl_sub_group_broadcast(vscalar x, uint lane) { return moved(BROADCAST, x, lane); }

EXPORT vscalar _cl_sub_group_non_uniform_broadcast(vscalar x, uint lane) {
  return moved(SHUFFLE, x, lane);
}

#if WIDTH == 1
EXPORT SCALAR _cl_sub_group_broadcast_first(SCALAR x) {
  return moved(SHUFFLE, x, first_active_lane());
}

EXPORT SCALAR _cl_sub_group_shuffle(SCALAR x, uint lane) { return moved(SHUFFLE, x, lane); }

// Shuffles from `lane` modulo the maximum sub-group size. An inactive lane only gives an
// unspecified value, but a lane beyond that size may cause an out-of-bounds read.
OVERLOADED SCALAR shuffle_wrapping(SCALAR x, uint lane) {
  return moved(SHUFFLE, x, lane % __clg_max_sub_group_size());
}

EXPORT SCALAR _cl_sub_group_shuffle_xor(SCALAR x, uint mask) {
  return shuffle_wrapping(x, __clg_lane() ^ mask);
}

EXPORT SCALAR _cl_sub_group_shuffle_up(SCALAR x, uint delta) {
  return shuffle_wrapping(x, __clg_lane() - delta);
}

EXPORT SCALAR _cl_sub_group_shuffle_down(SCALAR x, uint delta) {
  return shuffle_wrapping(x, __clg_lane() + delta);
}

// A cluster's size is a power of two.
EXPORT SCALAR _cl_sub_group_clustered_rotate(SCALAR x, int delta, uint size) {
  return moved(SHUFFLE, x, (__clg_lane() & -size) | ((__clg_lane() + delta) & (size - 1)));
}

EXPORT SCALAR _cl_sub_group_rotate(SCALAR x, int delta) {
  int size = (int)__clg_max_sub_group_size();
  return shuffle_wrapping(x, __clg_lane() + delta % size + size);
}
#endif

OVERLOADED vscalar from_lane(vscalar x, uint lane) {
  return moved(SHUFFLE, x, lane % max_sub_group_size());
}

#include "group/intel_moves.inc"
