// The wave functions of clforge_shader.h, in terms of the library's sub-groups. Part of vendor.cl.
#include "shader/export.h"

#define CONVERGENT EXPORT __attribute__((convergent))

EXPORT uint _cl_get_max_sub_group_size(void);
EXPORT uint _cl_get_sub_group_local_id(void);
EXPORT uint _cl_get_sub_group_id(void);
EXPORT uint _cl_get_num_sub_groups(void);
CONVERGENT int _cl_sub_group_elect(void);
CONVERGENT int _cl_sub_group_non_uniform_all(int vote);
CONVERGENT int _cl_sub_group_non_uniform_any(int vote);
CONVERGENT uint4 _cl_sub_group_ballot(int vote);

SHADER uint clforge_wave_size(void) { return _cl_get_max_sub_group_size(); }
SHADER uint clforge_wave_lane(void) { return _cl_get_sub_group_local_id(); }
SHADER uint clforge_wave_id(void) { return _cl_get_sub_group_id(); }
SHADER uint clforge_wave_count(void) { return _cl_get_num_sub_groups(); }
SHADER int clforge_wave_is_first(void) { return _cl_sub_group_elect() != 0; }
SHADER int clforge_wave_all(int vote) { return _cl_sub_group_non_uniform_all(vote) != 0; }
SHADER int clforge_wave_any(int vote) { return _cl_sub_group_non_uniform_any(vote) != 0; }
SHADER void SYMBOL(wave_ballot, uint)(CALLER_SPACE uint4 *v) {
  v[0] = _cl_sub_group_ballot((int)v[0].x);
}

SHADER uint clforge_wave_count_votes(int vote) {
  return __builtin_reduce_add(__builtin_elementwise_popcount(_cl_sub_group_ballot(vote)));
}

#define REDUCTION(name, operation, type) \
  CONVERGENT type _cl_sub_group_non_uniform_reduce_##operation(type x); \
  SHADER type SYMBOL(name, type)(type x) { return _cl_sub_group_non_uniform_reduce_##operation(x); }

#define WAVES(type) \
  REDUCTION(wave_sum, add, type) \
  REDUCTION(wave_min, min, type) \
  REDUCTION(wave_max, max, type) \
  CONVERGENT type _cl_sub_group_shuffle(type x, uint lane); \
  SHADER type SYMBOL(wave_read, type)(type x, uint lane) { return _cl_sub_group_shuffle(x, lane); }
WAVES(int)
WAVES(uint)
WAVES(float)
