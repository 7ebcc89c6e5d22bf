// The functions of clforge_shader.h that depend on their operands alone. Part of vendor.cl.
#include "fitted/constants.h"
#include "primitive/floating.h"
#include "primitive/round.h"
#include "shader/export.h"

// The float clamp ignores an operand that is NaN, as fmin and fmax do.
SHADER float SYMBOL(native_clamp, float)(float x, float low, float high) {
  float raised = x < low || x != x ? low : x;
  return high < raised || raised != raised ? high : raised;
}

SHADER int SYMBOL(native_clamp, int)(int x, int low, int high) {
  return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}

SHADER uint SYMBOL(native_clamp, uint)(uint x, uint low, uint high) {
  return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}

SHADER float SYMBOL(saturate, float)(float x) { return SYMBOL(native_clamp, float)(x, 0, 1); }
SHADER float SYMBOL(frac, float)(float x) { return x - round_to_integral(_rtn, (float4)x).x; }
SHADER int SYMBOL(sign, float)(float x) { return (x > 0) - (x < 0); }

SHADER int SYMBOL(firstbit_high, uint)(uint x) { return 31 - __builtin_clzg(x, 32); }
SHADER int SYMBOL(firstbit_high, int)(int x) { return SYMBOL(firstbit_high, uint)(x < 0 ? ~x : x); }
SHADER int SYMBOL(firstbit_low, uint)(uint x) { return __builtin_ctzg(x, -1); }
SHADER int SYMBOL(firstbit_low, int)(int x) { return SYMBOL(firstbit_low, uint)(x); }

SHADER float SYMBOL(native_degrees, float)(float x) { return x * DEGREES_IN_RADIAN; }
SHADER float SYMBOL(native_radians, float)(float x) { return x * RADIANS_IN_DEGREE; }
SHADER float SYMBOL(native_step, float)(float edge, float x) { return x < edge ? 0 : 1; }
SHADER float SYMBOL(native_mix, float)(float x, float y, float a) { return x * (1 - a) + y * a; }

SHADER float SYMBOL(native_smoothstep, float)(float low, float high, float x) {
  float t = SYMBOL(saturate, float)((x - low) / (high - low));
  return t * t * (3 - 2 * t);
}

INTERNAL float dot4(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
INTERNAL float norm(float4 a) { return __builtin_elementwise_sqrt(dot4(a, a)); }

// A function of whole vectors takes its operands in the array v, and leaves its result in v[0].
SHADER void SYMBOL(native_dot, float)(CALLER_SPACE float4 *v) { v[0] = dot4(v[0], v[1]); }
SHADER void SYMBOL(native_length, float)(CALLER_SPACE float4 *v) { v[0] = norm(v[0]); }
SHADER void SYMBOL(native_distance, float)(CALLER_SPACE float4 *v) { v[0] = norm(v[0] - v[1]); }
SHADER void SYMBOL(native_normalize, float)(CALLER_SPACE float4 *v) { v[0] /= norm(v[0]); }

SHADER void SYMBOL(native_cross, float)(CALLER_SPACE float4 *v) {
  v[0] = v[0].yzxw * v[1].zxyw - v[0].zxyw * v[1].yzxw;
}

SHADER void SYMBOL(reflect, float)(CALLER_SPACE float4 *v) { v[0] -= 2 * dot4(v[0], v[1]) * v[1]; }

SHADER void SYMBOL(refract, float)(CALLER_SPACE float4 *v) {
  float cosine = dot4(v[0], v[1]), eta = v[2].x;
  float k = 1 - eta * eta * (1 - cosine * cosine);
  v[0] = k < 0 ? (float4)0 : eta * v[0] - (eta * cosine + __builtin_elementwise_sqrt(k)) * v[1];
}

SHADER void SYMBOL(faceforward, float)(CALLER_SPACE float4 *v) {
  v[0] = dot4(v[1], v[2]) < 0 ? v[0] : -v[0];
}

SHADER void SYMBOL(unpack_half2, float)(CALLER_SPACE float4 *v) {
  v[0] = half_to_float(AS(half4, v[0].xy));
}

INTERNAL uint wrapping_dot4(uint4 a, uint4 b) { return __builtin_reduce_add(a * b); }

SHADER void SYMBOL(dot, uint)(CALLER_SPACE uint4 *v) { v[0] = wrapping_dot4(v[0], v[1]); }
SHADER void SYMBOL(dot, int)(CALLER_SPACE int4 *v) { SYMBOL(dot, uint)((CALLER_SPACE uint4 *)v); }

SHADER int clforge_dot4add_i8(uint a, uint b, int sum) {
  return (int)((uint)sum + wrapping_dot4(CAST(uint4, AS(char4, a)), CAST(uint4, AS(char4, b))));
}

SHADER uint clforge_dot4add_u8(uint a, uint b, uint sum) {
  return sum + wrapping_dot4(CAST(uint4, AS(uchar4, a)), CAST(uint4, AS(uchar4, b)));
}

SHADER uint clforge_non_uniform(uint index) { return index; }
