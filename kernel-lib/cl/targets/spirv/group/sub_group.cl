// The sub-group queries, votes, ballots, reductions and scans. ELEMENT is float, and WIDTH is 1.
#include "base/operation.h"
#include "group/collective.h"
#include "group/item.h"

EXPORT uint _cl_get_sub_group_size(void) { return __clg_sub_group_size(); }
EXPORT uint _cl_get_max_sub_group_size(void) { return __clg_max_sub_group_size(); }
EXPORT uint _cl_get_num_sub_groups(void) { return __clg_sub_group_count(); }
EXPORT uint _cl_get_enqueued_num_sub_groups(void) { return __spirv_BuiltInNumEnqueuedSubgroups(); }
EXPORT uint _cl_get_sub_group_id(void) { return __clg_sub_group_id(); }
EXPORT uint _cl_get_sub_group_local_id(void) { return __clg_lane(); }

// The instruction takes only a constant cluster size, so each power of two has its own call.
#define CLUSTER(instruction, lanes) \
  if (size == lanes && size < __clg_max_sub_group_size()) \
  return instruction(SUB_GROUP, CLUSTERED, x, lanes)
#define EXPORT_NON_UNIFORM(name, instruction, operand) \
  EXPORT_COLLECTIVES(_cl_sub_group_non_uniform, name, SUB_GROUP, instruction, operand) \
  INSTRUCTION operand instruction(int, int, operand, uint); \
  EXPORT SCALAR _cl_sub_group_clustered_reduce_##name(SCALAR x, uint size) { \
    CLUSTER(instruction, 1); \
    CLUSTER(instruction, 2); \
    CLUSTER(instruction, 4); \
    CLUSTER(instruction, 8); \
    CLUSTER(instruction, 16); \
    CLUSTER(instruction, 32); \
    CLUSTER(instruction, 64); \
    return instruction(SUB_GROUP, REDUCE, x); \
  }
#define NON_UNIFORM(name) JOIN(__spirv_GroupNonUniform, name)

#define BODY "group/sub_group.inc"
#include "base/each_scalar.inc"

#define SCALAR int
EXPORT_NON_UNIFORM(logical_and, NON_UNIFORM(LogicalAnd), bool)
EXPORT_NON_UNIFORM(logical_or, NON_UNIFORM(LogicalOr), bool)

// Logical xor uses the bitwise xor, because Intel's CPU runtime gets the scans of
// OpGroupNonUniformLogicalXor wrong.
#define PARITY(name, ...) \
  EXPORT int _cl_sub_group_##name##_logical_xor(int x __VA_OPT__(, uint __VA_ARGS__)) { \
    return _cl_sub_group_##name##_xor((int)(x != 0) __VA_OPT__(, __VA_ARGS__)); \
  }
PARITY(non_uniform_reduce)
PARITY(non_uniform_scan_inclusive)
PARITY(non_uniform_scan_exclusive)
PARITY(clustered_reduce, size)

EXPORT int _cl_sub_group_all(int x) { return __spirv_GroupAll(SUB_GROUP, x != 0); }
EXPORT int _cl_sub_group_any(int x) { return __spirv_GroupAny(SUB_GROUP, x != 0); }
EXPORT int _cl_sub_group_non_uniform_all(int x) { return __clg_all(x != 0); }
EXPORT int _cl_sub_group_non_uniform_any(int x) { return __clg_any(x != 0); }
EXPORT int _cl_sub_group_elect(void) { return __clg_lane() == first_active_lane(); }

// The functions of a ballot use plain arithmetic, as a consumer may support the ballot instruction
// without the instructions that inspect one.
INTERNAL uint4 present(uint4 ballot) { return ballot & lanes_below(__clg_sub_group_size()); }
INTERNAL uint4 votes(uint4 ballot) { return ballot & lanes_below(__clg_max_sub_group_size()); }

INTERNAL uint count(uint4 ballot) {
  return __builtin_reduce_add(__builtin_elementwise_popcount(ballot));
}

EXPORT uint4 _cl_sub_group_ballot(int x) { return __clg_ballot(x != 0); }
EXPORT int _cl_sub_group_ballot_bit_extract(uint4 ballot, uint lane) {
  return (int)(ballot[lane / 32 % 4] >> lane & 1);
}
EXPORT int _cl_sub_group_inverse_ballot(uint4 ballot) {
  return _cl_sub_group_ballot_bit_extract(ballot, __clg_lane());
}
EXPORT uint _cl_sub_group_ballot_bit_count(uint4 ballot) { return count(votes(ballot)); }
EXPORT uint _cl_sub_group_ballot_inclusive_scan(uint4 ballot) {
  return count(ballot & lanes_below(__clg_lane() + 1));
}
EXPORT uint _cl_sub_group_ballot_exclusive_scan(uint4 ballot) {
  return count(ballot & lanes_below(__clg_lane()));
}
EXPORT uint _cl_sub_group_ballot_find_lsb(uint4 ballot) { return lowest_lane(votes(ballot)); }
EXPORT uint _cl_sub_group_ballot_find_msb(uint4 ballot) { return highest_lane(votes(ballot)); }

EXPORT uint4 _cl_get_sub_group_lt_mask(void) { return lanes_below(__clg_lane()); }
EXPORT uint4 _cl_get_sub_group_le_mask(void) { return lanes_below(__clg_lane() + 1); }
EXPORT uint4 _cl_get_sub_group_gt_mask(void) { return present(~_cl_get_sub_group_le_mask()); }
EXPORT uint4 _cl_get_sub_group_ge_mask(void) { return present(~_cl_get_sub_group_lt_mask()); }
EXPORT uint4 _cl_get_sub_group_eq_mask(void) {
  return _cl_get_sub_group_le_mask() ^ _cl_get_sub_group_lt_mask();
}
