// The broadcasts and shuffles of one SCALAR. Part of broadcast.cl. A lane that is absent gives some
// value.

// The value of a lane, or of the first that is active.
OVERLOADED vscalar from_lane(vscalar x, uint lane, bool first, enum arrival arrival) {
  uint active = SHARE(vscalar, x, arrival);
  x = SHARED_BY(vscalar, x, first ? __builtin_ctz(active) : lane, active);
  end_sharing();
  return x;
}

OVERLOADED vscalar from_lane(vscalar x, uint lane) { return from_lane(x, lane, false, SOME_LANES); }

EXPORT vscalar _cl_sub_group_broadcast(vscalar x, uint lane) {
  return from_lane(x, lane, false, ALL_LANES);
}

EXPORT vscalar _cl_sub_group_non_uniform_broadcast(vscalar x, uint lane) {
  return from_lane(x, lane);
}

#if WIDTH == 1
EXPORT SCALAR _cl_sub_group_broadcast_first(SCALAR x) { return from_lane(x, 0, true, SOME_LANES); }

EXPORT SCALAR _cl_sub_group_shuffle(SCALAR x, uint lane) { return from_lane(x, lane); }

EXPORT SCALAR _cl_sub_group_shuffle_xor(SCALAR x, uint mask) {
  return from_lane(x, own_lane() ^ mask);
}

EXPORT SCALAR _cl_sub_group_shuffle_up(SCALAR x, uint delta) {
  return from_lane(x, own_lane() - delta);
}

EXPORT SCALAR _cl_sub_group_shuffle_down(SCALAR x, uint delta) {
  return from_lane(x, own_lane() + delta);
}

// A cluster's size is a power of two.
EXPORT SCALAR _cl_sub_group_clustered_rotate(SCALAR x, int delta, uint size) {
  return from_lane(x, (own_lane() & -size) | ((own_lane() + delta) & (size - 1)));
}

// It wraps around at the largest size of a sub-group, which is that of the work-group if that is
// smaller.
EXPORT SCALAR _cl_sub_group_rotate(SCALAR x, int delta) {
  long size = max_sub_group_size();
  return from_lane(x, (uint)((own_lane() + delta % size + size) % size));
}
#endif
