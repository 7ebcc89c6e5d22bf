// Intel's broadcasts and shuffles of one SCALAR. Part of broadcast.inc, on every target.

#if IS_INTEGER(SCALAR) && BITS_OF(SCALAR) < 32 && WIDTH < 16
EXPORT vscalar _cl_intel_sub_group_broadcast(vscalar x, uint lane) {
  return _cl_sub_group_broadcast(x, lane);
}
#endif

#if WIDTH == 1 || BITS_OF(SCALAR) == 32 || (IS_INTEGER(SCALAR) && BITS_OF(SCALAR) < 32)
EXPORT vscalar _cl_intel_sub_group_shuffle(vscalar x, uint lane) { return from_lane(x, lane); }

EXPORT vscalar _cl_intel_sub_group_shuffle_xor(vscalar x, uint mask) {
  return from_lane(x, lane_id() ^ mask);
}

// Shuffles from the lanes of `low` followed by those of `high`.
OVERLOADED vscalar from_two(vscalar low, vscalar high, uint index) {
  bool is_low = index < max_sub_group_size();
  uint lane = is_low ? index : index - max_sub_group_size();
  low = from_lane(low, lane);
  high = from_lane(high, lane);
  return is_low ? low : high;
}

EXPORT vscalar _cl_intel_sub_group_shuffle_down(vscalar current, vscalar next, uint delta) {
  return from_two(current, next, lane_id() + delta);
}

EXPORT vscalar _cl_intel_sub_group_shuffle_up(vscalar previous, vscalar current, uint delta) {
  return from_two(previous, current, max_sub_group_size() + lane_id() - delta);
}
#endif
