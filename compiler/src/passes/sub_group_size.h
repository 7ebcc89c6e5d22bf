// Sub-groups of SIZE work-items, as clusters of the library's. sub_group_size.rs defines SIZE.

// This work-item's index in its cluster, and the lane at which that cluster starts.
#define LANE (get_sub_group_local_id() % SIZE)
#define FIRST (get_sub_group_local_id() & -SIZE)

#define MAX_SIZE min(get_max_sub_group_size(), SIZE)
#define CLUSTERS_IN(size) (size(0) * size(1) * size(2) + SIZE - 1) / SIZE

// Converts between a ballot of the whole sub-group and one of this cluster.
#define OWN_BITS(ballot) ((ballot).x >> FIRST & ((1U << SIZE) - 1))
#define WHOLE_BALLOT(ballot) (uint4)((ballot.x & ((1U << SIZE) - 1)) << FIRST, 0, 0, 0)
#define VOTES(vote) OWN_BITS(sub_group_ballot(vote))

// The library's broadcast is a shuffle: each work-item may name another lane.
#define FROM_LANE(x, lane) sub_group_non_uniform_broadcast(x, FIRST + (lane) % SIZE)

// Returns from the lanes of x0 followed by those of x1.
#define FROM_TWO(at) \
  const uint index = at, lane = index < MAX_SIZE ? index : index - MAX_SIZE; \
  const T low = FROM_LANE(x0, lane), high = FROM_LANE(x1, lane); \
  return index < MAX_SIZE ? low : high;

// Returns the combination of x over the active lanes below `end`, in lane order. As in the library,
// the first value replaces the identity. `combined` is an expression in `sum` and `value`.
#define SCAN(x, end, identity, combined) \
  const uint wanted = VOTES(1) & ((1U << (end)) - 1); \
  T sum = (T)(identity); \
  _Pragma("unroll") for (uint lane = 0; lane < SIZE; lane++) { \
    const T value = FROM_LANE((T)(x), lane); \
    if (wanted >> lane & 1) \
      sum = lane == ctz(wanted) ? value : (T)(combined); \
  } \
  return sum;
