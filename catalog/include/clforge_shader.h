// The operations of shading languages, for OpenCL C. docs/vulkan.md gives their equations.
//
// On vulkan each is one instruction, and a float result has the device's own bits. The other
// targets have portable bodies, but for the last group.
#ifndef CLFORGE_SHADER_H
#define CLFORGE_SHADER_H

// The library's functions take scalars and addresses, which every target passes alike. They are not
// for programs to call.
#define CLFORGE_CALL(name, type) __clforge_shader_##name##_##type
#define CLFORGE_INLINE static inline __attribute__((overloadable, always_inline, unused))

// A function of scalars, and the same lane by lane on 2, 3 and 4 lanes.
#define CLFORGE_LANEWISE(result, name, type, PARAMETERS, ARGUMENTS) \
  result CLFORGE_CALL(name, type)(PARAMETERS(type)); \
  CLFORGE_INLINE result clforge_##name(PARAMETERS(type)) { \
    return CLFORGE_CALL(name, type)(ARGUMENTS()); \
  } \
  CLFORGE_INLINE result##2 clforge_##name(PARAMETERS(type##2)) { \
    return (result##2)(clforge_##name(ARGUMENTS(.x)), clforge_##name(ARGUMENTS(.y))); \
  } \
  CLFORGE_INLINE result##3 clforge_##name(PARAMETERS(type##3)) { \
    return (result##3)(clforge_##name(ARGUMENTS(.xy)), clforge_##name(ARGUMENTS(.z))); \
  } \
  CLFORGE_INLINE result##4 clforge_##name(PARAMETERS(type##4)) { \
    return (result##4)(clforge_##name(ARGUMENTS(.xy)), clforge_##name(ARGUMENTS(.zw))); \
  }
#define CLFORGE_TAKES_1(type) type a
#define CLFORGE_TAKES_2(type) type a, type b
#define CLFORGE_TAKES_3(type) type a, type b, type c
#define CLFORGE_TAKES_LANE(type) type a, uint lane
#define CLFORGE_PASSES_1(part) a part
#define CLFORGE_PASSES_2(part) a part, b part
#define CLFORGE_PASSES_3(part) a part, b part, c part
#define CLFORGE_PASSES_LANE(part) a part, lane
#define CLFORGE_EACH(result, name, type, operands) \
  CLFORGE_LANEWISE(result, name, type, CLFORGE_TAKES_##operands, CLFORGE_PASSES_##operands)

CLFORGE_EACH(float, saturate, float, 1)
CLFORGE_EACH(float, frac, float, 1)
CLFORGE_EACH(int, sign, float, 1)
CLFORGE_EACH(int, firstbit_high, int, 1)
CLFORGE_EACH(int, firstbit_high, uint, 1)
CLFORGE_EACH(int, firstbit_low, int, 1)
CLFORGE_EACH(int, firstbit_low, uint, 1)

// The device's own forms of OpenCL's builtins, with none of their promises at the edges.
CLFORGE_EACH(float, native_degrees, float, 1)
CLFORGE_EACH(float, native_radians, float, 1)
CLFORGE_EACH(float, native_step, float, 2)
CLFORGE_EACH(float, native_mix, float, 3)
CLFORGE_EACH(float, native_smoothstep, float, 3)
CLFORGE_EACH(float, native_clamp, float, 3)
CLFORGE_EACH(int, native_clamp, int, 3)
CLFORGE_EACH(uint, native_clamp, uint, 3)

// A function of whole vectors. The library takes them with four lanes, of which the spare ones are
// 0, and leaves its result in the first.
#define CLFORGE_WHOLE(result, name, type, parameters, lanes, ...) \
  CLFORGE_INLINE result clforge_##name parameters { \
    type##4 operands[3] = {__VA_ARGS__}; \
    void CLFORGE_CALL(name, type)(private type##4 *); \
    CLFORGE_CALL(name, type)(operands); \
    return operands[0].lanes; \
  }
#define CLFORGE_VECTORS(n, lanes, ...) \
  CLFORGE_WHOLE(float##n, reflect, float, (float##n incident, float##n normal), lanes, \
                (float4)(incident __VA_ARGS__), (float4)(normal __VA_ARGS__)) \
  CLFORGE_WHOLE(float##n, refract, float, (float##n incident, float##n normal, float eta), lanes, \
                (float4)(incident __VA_ARGS__), (float4)(normal __VA_ARGS__), (float4)eta) \
  CLFORGE_WHOLE(float##n, faceforward, float, (float##n x, float##n incident, float##n normal), \
                lanes, (float4)(x __VA_ARGS__), (float4)(incident __VA_ARGS__), \
                (float4)(normal __VA_ARGS__)) \
  CLFORGE_WHOLE(float##n, native_normalize, float, (float##n a), lanes, (float4)(a __VA_ARGS__)) \
  CLFORGE_WHOLE(float, native_length, float, (float##n a), x, (float4)(a __VA_ARGS__)) \
  CLFORGE_WHOLE(float, native_distance, float, (float##n a, float##n b), x, \
                (float4)(a __VA_ARGS__), (float4)(b __VA_ARGS__)) \
  CLFORGE_WHOLE(float, native_dot, float, (float##n a, float##n b), x, (float4)(a __VA_ARGS__), \
                (float4)(b __VA_ARGS__)) \
  CLFORGE_WHOLE(int, dot, int, (int##n a, int##n b), x, (int4)(a __VA_ARGS__), \
                (int4)(b __VA_ARGS__)) \
  CLFORGE_WHOLE(uint, dot, uint, (uint##n a, uint##n b), x, (uint4)(a __VA_ARGS__), \
                (uint4)(b __VA_ARGS__))
CLFORGE_VECTORS(2, xy, , 0, 0)
CLFORGE_VECTORS(3, xyz, , 0)
CLFORGE_VECTORS(4, xyzw, )
CLFORGE_WHOLE(float3, native_cross, float, (float3 a, float3 b), xyz, (float4)(a, 0),
              (float4)(b, 0))
// The low half of the word is the first lane.
CLFORGE_WHOLE(float2, unpack_half2, float, (uint halves), xy, (float4)as_float(halves))

// `sum` plus the dot product of the bytes of a and b, which wraps around.
int clforge_dot4add_i8(uint a, uint b, int sum);
uint clforge_dot4add_u8(uint a, uint b, uint sum);

// Gives `index`, marked as one that may differ within a wave.
uint clforge_non_uniform(uint index);

// A wave is the work-items that a Vulkan device runs together, and elsewhere a sub-group. Each
// function takes the lanes that come to it.
uint clforge_wave_size(void);
uint clforge_wave_lane(void);
uint clforge_wave_id(void);
uint clforge_wave_count(void);
int clforge_wave_is_first(void);
int clforge_wave_all(int vote);
int clforge_wave_any(int vote);
uint clforge_wave_count_votes(int vote);
CLFORGE_WHOLE(uint4, wave_ballot, uint, (int vote), xyzw, (uint4)vote)
#define CLFORGE_WAVES(type) \
  CLFORGE_EACH(type, wave_sum, type, 1) \
  CLFORGE_EACH(type, wave_min, type, 1) \
  CLFORGE_EACH(type, wave_max, type, 1) \
  CLFORGE_EACH(type, wave_read, type, LANE)
CLFORGE_WAVES(int)
CLFORGE_WAVES(uint)
CLFORGE_WAVES(float)

// Only vulkan has the rest. Each buffer argument has an atomic counter beside it. The first of
// these gives the count from before its step, and the second that after it.
uint clforge_counter_increment(const global void *buffer);
uint clforge_counter_decrement(const global void *buffer);
// Increments a counter of the launch's own.
uint clforge_ticket(void);

// A kernel that calls one of these is a fragment shader.
void clforge_discard(void);
CLFORGE_WHOLE(float4, pixel_position, float, (void), xyzw, (float4)0)
CLFORGE_EACH(float, ddx, float, 1)
CLFORGE_EACH(float, ddy, float, 1)
CLFORGE_EACH(float, ddx_coarse, float, 1)
CLFORGE_EACH(float, ddy_coarse, float, 1)
CLFORGE_EACH(float, ddx_fine, float, 1)
CLFORGE_EACH(float, ddy_fine, float, 1)
CLFORGE_EACH(float, fwidth, float, 1)

#undef CLFORGE_WAVES
#undef CLFORGE_VECTORS
#undef CLFORGE_WHOLE
#undef CLFORGE_EACH
#undef CLFORGE_PASSES_LANE
#undef CLFORGE_PASSES_3
#undef CLFORGE_PASSES_2
#undef CLFORGE_PASSES_1
#undef CLFORGE_TAKES_LANE
#undef CLFORGE_TAKES_3
#undef CLFORGE_TAKES_2
#undef CLFORGE_TAKES_1
#undef CLFORGE_LANEWISE
#undef CLFORGE_INLINE
#undef CLFORGE_CALL

#endif
