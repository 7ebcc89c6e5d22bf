// The functions of clforge_shader.h that depend on their operands alone. Part of vendor.cl.
#include "fitted/constants.h"
#include "primitive/floating.h"
#include "primitive/round.h"
#include "shader/export.h"

// A NaN gives way to a number.
SHADER float OF(native_clamp, float)(float x, float low, float high) {
  float raised = x < low || x != x ? low : x;
  return high < raised || raised != raised ? high : raised;
}

SHADER int OF(native_clamp, int)(int x, int low, int high) {
  return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}

SHADER uint OF(native_clamp, uint)(uint x, uint low, uint high) {
  return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}

SHADER float OF(saturate, float)(float x) { return OF(native_clamp, float)(x, 0, 1); }
SHADER float OF(frac, float)(float x) { return x - round_to_whole(_rtn, (float4)x).x; }
SHADER int OF(sign, float)(float x) { return (x > 0) - (x < 0); }

SHADER int OF(firstbit_high, uint)(uint x) { return 31 - __builtin_clzg(x, 32); }
SHADER int OF(firstbit_high, int)(int x) { return OF(firstbit_high, uint)(x < 0 ? ~x : x); }
SHADER int OF(firstbit_low, uint)(uint x) { return __builtin_ctzg(x, -1); }
SHADER int OF(firstbit_low, int)(int x) { return OF(firstbit_low, uint)(x); }

SHADER float OF(native_degrees, float)(float x) { return x * DEGREES_IN_RADIAN; }
SHADER float OF(native_radians, float)(float x) { return x * RADIANS_IN_DEGREE; }
SHADER float OF(native_step, float)(float edge, float x) { return x < edge ? 0 : 1; }
SHADER float OF(native_mix, float)(float x, float y, float a) { return x * (1 - a) + y * a; }

SHADER float OF(native_smoothstep, float)(float low, float high, float x) {
  float t = OF(saturate, float)((x - low) / (high - low));
  return t * t * (3 - 2 * t);
}

INTERNAL float inner(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
INTERNAL float norm(float4 a) { return __builtin_elementwise_sqrt(inner(a, a)); }

SHADER void OF(native_dot, float)(CALLERS float4 *v) { v[0] = inner(v[0], v[1]); }
SHADER void OF(native_length, float)(CALLERS float4 *v) { v[0] = norm(v[0]); }
SHADER void OF(native_distance, float)(CALLERS float4 *v) { v[0] = norm(v[0] - v[1]); }
SHADER void OF(native_normalize, float)(CALLERS float4 *v) { v[0] /= norm(v[0]); }

SHADER void OF(native_cross, float)(CALLERS float4 *v) {
  v[0] = v[0].yzxw * v[1].zxyw - v[0].zxyw * v[1].yzxw;
}

SHADER void OF(reflect, float)(CALLERS float4 *v) { v[0] -= 2 * inner(v[0], v[1]) * v[1]; }

SHADER void OF(refract, float)(CALLERS float4 *v) {
  float cosine = inner(v[0], v[1]), eta = v[2].x;
  float k = 1 - eta * eta * (1 - cosine * cosine);
  v[0] = k < 0 ? (float4)0 : eta * v[0] - (eta * cosine + __builtin_elementwise_sqrt(k)) * v[1];
}

SHADER void OF(faceforward, float)(CALLERS float4 *v) {
  v[0] = inner(v[1], v[2]) < 0 ? v[0] : -v[0];
}

SHADER void OF(unpack_half2, float)(CALLERS float4 *v) { v[0] = half_to_float(AS(half4, v[0].xy)); }

INTERNAL uint wrapped_inner(uint4 a, uint4 b) { return __builtin_reduce_add(a * b); }

SHADER void OF(dot, uint)(CALLERS uint4 *v) { v[0] = wrapped_inner(v[0], v[1]); }
SHADER void OF(dot, int)(CALLERS int4 *v) { OF(dot, uint)((CALLERS uint4 *)v); }

SHADER int clforge_dot4add_i8(uint a, uint b, int sum) {
  return (int)((uint)sum + wrapped_inner(CAST(uint4, AS(char4, a)), CAST(uint4, AS(char4, b))));
}

SHADER uint clforge_dot4add_u8(uint a, uint b, uint sum) {
  return sum + wrapped_inner(CAST(uint4, AS(uchar4, a)), CAST(uint4, AS(uchar4, b)));
}

SHADER uint clforge_non_uniform(uint index) { return index; }
