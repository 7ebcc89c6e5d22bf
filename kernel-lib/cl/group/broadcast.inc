// The broadcasts and shuffles of one SCALAR. Part of broadcast.cl. A lane that is absent gives some
// value.

// The value of a lane, or of the first that is active.
OVERLOADED vscalar from_lane(vscalar x, uint lane, bool first) {
  MAILBOX(vscalar, own_index()) = x;
  uint active = wait_for_sub_group();
  x = MAILBOX(vscalar, index_of_lane(first ? __builtin_ctz(active) : lane));
  wait_for_sub_group();
  return x;
}

EXPORT vscalar _cl_sub_group_broadcast(vscalar x, uint lane) { return from_lane(x, lane, false); }

EXPORT vscalar _cl_sub_group_non_uniform_broadcast(vscalar x, uint lane) {
  return from_lane(x, lane, false);
}

#if WIDTH == 1
EXPORT SCALAR _cl_sub_group_broadcast_first(SCALAR x) { return from_lane(x, 0, true); }

EXPORT SCALAR _cl_sub_group_shuffle(SCALAR x, uint lane) { return from_lane(x, lane, false); }

EXPORT SCALAR _cl_sub_group_shuffle_xor(SCALAR x, uint mask) {
  return from_lane(x, own_lane() ^ mask, false);
}

EXPORT SCALAR _cl_sub_group_shuffle_up(SCALAR x, uint delta) {
  return from_lane(x, own_lane() - delta, false);
}

EXPORT SCALAR _cl_sub_group_shuffle_down(SCALAR x, uint delta) {
  return from_lane(x, own_lane() + delta, false);
}

// A cluster's size is a power of two.
EXPORT SCALAR _cl_sub_group_clustered_rotate(SCALAR x, int delta, uint size) {
  return from_lane(x, (own_lane() & -size) | ((own_lane() + delta) & (size - 1)), false);
}

// It wraps around at the largest size of a sub-group, which is that of the work-group if that is
// smaller.
EXPORT SCALAR _cl_sub_group_rotate(SCALAR x, int delta) {
  long size = max_sub_group_size();
  return from_lane(x, (uint)((own_lane() + delta % size + size) % size), false);
}
#endif
