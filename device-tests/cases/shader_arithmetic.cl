// The functions of clforge_shader.h that depend on their operands alone. The operands come from memory, so that no
// call is folded, and no two of them could change places unseen.
/*!
[config]
global_size: 1 0 0

[test]
name: lane by lane
kernel_name: lanes
arg_in: 0 buffer float4[3] -1.25 0.25 2.5 0  1 2 2.5 -4  0.5 0.25 0 1
arg_out: 1 buffer float4[8] 0 0.25 1 0  0.75 0.25 0.5 0  0 0 1 1  -0.125 0.6875 2.5 -4 \
  0 0.15625 1 0  0.5 0.25 2 1  -71.619724 14.323945 143.23945 0 \
  -0.021816616 0.0043633231 0.043633231 0 tolerance 4 ulp
arg_out: 2 buffer int4[1] -1 1 1 0

[test]
name: integers
kernel_name: integers
arg_in: 0 buffer int4[2] 0 -1 0x1230 -0x100  2 -3 4 5
arg_out: 1 buffer int4[7] -1 -1 12 7  -1 31 12 31  -1 0 4 8  -1 0 4 8  0 -1 2 -3  2 5 5 5  17347 17347 3 18627
arg_out: 2 buffer int[2] -234 34070

[test]
name: whole vectors
kernel_name: vectors
arg_in: 0 buffer float4[3] 0.6 -0.8 0 0  0 1 0 0  1 2 2 4
arg_out: 1 buffer float4[9] 0.6 0.8 0 0  0.3 -0.9539392 0 0  0 0 0 0  1 2 2 4  -1 -2 -2 -4  0.2 0.4 0.4 0.8 \
  2 0 -1 0  5 3 1.4142136 -1  1 -2 0 0 tolerance 0.00001

[test]
name: classes
kernel_name: classes
arg_in: 0 buffer float[4] nan -inf 4 0
arg_out: 1 buffer int[4] 1 2 0 0
arg_out: 2 buffer float[1] 0.5 tolerance 6 ulp
!*/
#include <clforge_shader.h>

kernel void lanes(global const float4 *in, global float4 *out, global int4 *signs) {
  float4 x = in[0], y = in[1], z = in[2];
  out[0] = clforge_saturate(x);
  out[1] = clforge_frac(x);
  out[2] = clforge_native_step(y, x);
  out[3] = clforge_native_mix(x, y, z);
  out[4] = clforge_native_smoothstep((float4)0, (float4)1, x);
  out[5] = clforge_native_clamp(x, z, (float4)2);
  out[6] = clforge_native_degrees(x);
  out[7] = clforge_native_radians(x);
  *signs = clforge_sign(x);
}

kernel void integers(global const int4 *in, global int4 *out, global int *packed) {
  int4 x = in[0], y = in[1];
  out[0] = clforge_firstbit_high(x);
  out[1] = clforge_firstbit_high(as_uint4(x));
  out[2] = clforge_firstbit_low(x);
  out[3] = clforge_firstbit_low(as_uint4(x));
  out[4] = clforge_native_clamp(x, (int4)y.y, (int4)y.x);
  out[5] = as_int4(clforge_native_clamp(as_uint4(x), (uint4)y.x, (uint4)y.w));
  out[6] = (int4)(clforge_dot(x, y), clforge_dot(as_uint4(x), as_uint4(y)), clforge_dot(x.xy, y.xy),
                  clforge_dot(x.xyz, y.xyz));
  // The bytes are 48, 18, 0, 0 and -3, -1, -1, -1, or 253, 255, 255, 255.
  packed[0] = clforge_dot4add_i8(x.z, y.y, -72);
  packed[1] = clforge_dot4add_u8(x.z, y.y, 17336);
}

kernel void vectors(global const float4 *in, global float4 *out) {
  float4 ray = in[0], up = in[1], v = in[2];
  out[0] = (float4)(clforge_reflect(ray.xy, up.xy), 0, 0);
  out[1] = (float4)(clforge_refract(ray.xyz, up.xyz, v.x / 2), 0);
  out[2] = clforge_refract(ray, up, v.y);
  out[3] = clforge_faceforward(v, ray, up);
  out[4] = clforge_faceforward(v, up, up);
  out[5] = clforge_native_normalize(v);
  out[6] = (float4)(clforge_native_cross(up.xyz, v.xyz), 0);
  out[7] = (float4)(clforge_native_length(v), clforge_native_length(v.xyz),
                    clforge_native_distance(v.xy, up.xy), clforge_native_dot(ray, v));
  out[8] = (float4)(clforge_unpack_half2(0xc0003c00 + (uint)up.x), 0, 0);
}

kernel void classes(global const float *in, global int *out, global float *root) {
  for (int i = 0; i < 4; i++)
    out[i] = isnan(in[i]) + 2 * isinf(in[i]);
  *root = native_rsqrt(in[2]);
}
