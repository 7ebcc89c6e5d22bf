// The broadcasts and shuffles of one SCALAR. Part of broadcast.cl. Reading a lane that is inactive
// or does not exist gives an unspecified value.

// Returns the x of `lane`, or that of the first active lane if `first` is set.
OVERLOADED vscalar from_lane(vscalar x, uint lane, bool first, enum participation participation) {
  uint active = BEGIN_EXCHANGE(vscalar, x, participation);
  x = READ_LANE(vscalar, x, first ? __builtin_ctz(active) : lane, active);
  end_exchange(participation);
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
  return from_lane(x, lane_id() ^ mask);
}

EXPORT SCALAR _cl_sub_group_shuffle_up(SCALAR x, uint delta) {
  return from_lane(x, lane_id() - delta);
}

EXPORT SCALAR _cl_sub_group_shuffle_down(SCALAR x, uint delta) {
  return from_lane(x, lane_id() + delta);
}

// A cluster's size is a power of two.
EXPORT SCALAR _cl_sub_group_clustered_rotate(SCALAR x, int delta, uint size) {
  return from_lane(x, (lane_id() & -size) | ((lane_id() + delta) & (size - 1)));
}

// The rotation wraps around at the maximum sub-group size, which is the work-group's size if that
// is smaller.
EXPORT SCALAR _cl_sub_group_rotate(SCALAR x, int delta) {
  long size = max_sub_group_size();
  return from_lane(x, (uint)((lane_id() + delta % size + size) % size));
}
#endif

#include "group/intel_moves.inc"
