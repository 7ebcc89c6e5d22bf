// The functions of clforge_shader.h on Vulkan, where each is one operation that `lowering` defines.
#include "group/item.h"
#include "shader/export.h"

#define LANE_1(result, name, type) \
  result __clg_##name##_##type(type); \
  SHADER result SYMBOL(name, type)(type a) { return __clg_##name##_##type(a); }
#define LANE_2(name, type, second) \
  type __clg_##name##_##type(type, second); \
  SHADER type SYMBOL(name, type)(type a, second b) { return __clg_##name##_##type(a, b); }
#define LANE_3(name, type) \
  type __clg_##name##_##type(type, type, type); \
  SHADER type SYMBOL(name, type)(type a, type b, type c) { return __clg_##name##_##type(a, b, c); }

LANE_1(float, saturate, float)
LANE_1(float, frac, float)
LANE_1(int, sign, float)
LANE_1(int, firstbit_high, int)
LANE_1(int, firstbit_high, uint)
LANE_1(int, firstbit_low, int)
LANE_1(int, firstbit_low, uint)
LANE_1(float, native_degrees, float)
LANE_1(float, native_radians, float)
LANE_2(native_step, float, float)
LANE_3(native_mix, float)
LANE_3(native_smoothstep, float)
LANE_3(native_clamp, float)
LANE_3(native_clamp, int)
LANE_3(native_clamp, uint)
LANE_1(float, ddx, float)
LANE_1(float, ddy, float)
LANE_1(float, ddx_coarse, float)
LANE_1(float, ddy_coarse, float)
LANE_1(float, ddx_fine, float)
LANE_1(float, ddy_fine, float)
LANE_1(float, fwidth, float)

#define WAVES(type) \
  LANE_1(type, wave_sum, type) \
  LANE_1(type, wave_min, type) \
  LANE_1(type, wave_max, type) \
  LANE_2(wave_read, type, uint)
WAVES(int)
WAVES(uint)
WAVES(float)

// Defines a function of whole vectors. Its operands are in the array v, and its result replaces the
// `lanes` of v[0].
#define VECTOR_OP(result, name, type, parameters, lanes, ...) \
  result __clg_##name##_##type parameters; \
  SHADER void SYMBOL(name, type)(private type##4 * v) { \
    v[0].lanes = __clg_##name##_##type(__VA_ARGS__); \
  }

VECTOR_OP(float4, reflect, float, (float4, float4), xyzw, v[0], v[1])
VECTOR_OP(float4, refract, float, (float4, float4, float), xyzw, v[0], v[1], v[2].x)
VECTOR_OP(float4, faceforward, float, (float4, float4, float4), xyzw, v[0], v[1], v[2])
VECTOR_OP(float4, native_normalize, float, (float4), xyzw, v[0])
VECTOR_OP(float3, native_cross, float, (float3, float3), xyz, v[0].xyz, v[1].xyz)
VECTOR_OP(float, native_length, float, (float4), x, v[0])
VECTOR_OP(float, native_distance, float, (float4, float4), x, v[0], v[1])
VECTOR_OP(float, native_dot, float, (float4, float4), x, v[0], v[1])
VECTOR_OP(int, dot, int, (int4, int4), x, v[0], v[1])
VECTOR_OP(uint, dot, uint, (uint4, uint4), x, v[0], v[1])
VECTOR_OP(float2, unpack_half2, float, (uint), xy, AS(uint, v[0].x))
VECTOR_OP(float4, pixel_position, float, (void), xyzw, )

int __clg_dot4add_i8(int sum, uint a, uint b);
uint __clg_dot4add_u8(uint sum, uint a, uint b);
uint __clg_non_uniform(uint index);
uint __clg_count(const generic void *memory, char step);
uint __clg_wave_size(void);
uint __clg_wave_lane(void);
uint4 __clg_wave_ballot(bool vote);
uint __clg_wave_id(void);
uint __clg_wave_count(void);
bool __clg_wave_is_first(void);
bool __clg_wave_all(bool vote);
bool __clg_wave_any(bool vote);
uint __clg_wave_count_votes(bool vote);
void __clg_discard(void);

SHADER int clforge_dot4add_i8(uint a, uint b, int sum) { return __clg_dot4add_i8(sum, a, b); }
SHADER uint clforge_dot4add_u8(uint a, uint b, uint sum) { return __clg_dot4add_u8(sum, a, b); }
SHADER uint clforge_non_uniform(uint index) { return __clg_non_uniform(index); }
SHADER uint clforge_counter_increment(const global void *buffer) { return __clg_count(buffer, 1); }
SHADER uint clforge_counter_decrement(const global void *buffer) { return __clg_count(buffer, -1); }
// A ticket comes from the counter of the launch's own argument block.
SHADER uint clforge_ticket(void) { return __clg_count(&ITEM, 1); }
SHADER uint clforge_wave_size(void) { return __clg_wave_size(); }
SHADER uint clforge_wave_lane(void) { return __clg_wave_lane(); }
SHADER uint clforge_wave_id(void) { return __clg_wave_id(); }
SHADER uint clforge_wave_count(void) { return __clg_wave_count(); }
SHADER int clforge_wave_is_first(void) { return __clg_wave_is_first(); }
SHADER int clforge_wave_all(int vote) { return __clg_wave_all(vote); }
SHADER int clforge_wave_any(int vote) { return __clg_wave_any(vote); }
SHADER uint clforge_wave_count_votes(int vote) { return __clg_wave_count_votes(vote); }
SHADER void SYMBOL(wave_ballot, uint)(private uint4 *v) { v[0] = __clg_wave_ballot(v[0].x); }
SHADER void clforge_discard(void) { __clg_discard(); }
