// IGC's image builtins. The images and the samplers pass through calls.
/*!
[config]
clc_version_min: 20

[test]
kernel_name: levels
arg_in: 0 image float 1 2 3 4  5 6 7 8   20 30 image_type 2d image_width 4 image_height 2 image_mip_levels 2 \
  image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
arg_out: 2 buffer float[7] 7 30 0 4 30 20 3.5

[test]
kernel_name: layers
arg_in: 0 image uchar 1 2 3  4 5 6 image_type 1d_array image_width 3 image_array_size 2 \
  image_channel_order R image_channel_data_type UNSIGNED_INT8
arg_out: 1 image uint 6 4 0 0 image_type 3d image_width 2 image_height 1 image_depth 2 \
  image_channel_order R image_channel_data_type UNSIGNED_INT32

[test]
kernel_name: samples
arg_in: 0 image float 1 2 3 4  5 6 7 8 image_type 2d_msaa image_width 2 image_height 1 image_samples 4 \
  image_channel_order R image_channel_data_type FLOAT
arg_out: 1 buffer float[3] 7 0.375 -0.125
!*/
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
#include <clforge_igc.h>

__attribute__((noinline)) float at_lod(image2d_t image, sampler_t sampler, float2 at, float lod) {
  return __builtin_IB_OCL_2d_sample_l(image, sampler, at, lod).x;
}

kernel void levels(image2d_t image, sampler_t sampler, global float *out) {
  const sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  *out++ = __builtin_IB_OCL_2d_ld(image, (int2)(2, 1), 0).x;
  *out++ = __builtin_IB_OCL_2d_ld(image, (int2)(1, 0), 1).x;
  *out++ = __builtin_IB_OCL_2d_ld(image, (int2)(1, 2), 0).x;
  *out++ = at_lod(image, sampler, (float2)(1.9f, 0.1f), 0);
  *out++ = at_lod(image, sampler, (float2)(1.9f, 0.1f), 1);
  *out++ = __builtin_IB_OCL_2d_sample_d(image, sampler, 0.3f, (float2)(0.5f, 0), 0).x;
  *out++ = at_lod(image, linear, (float2)(1, 1), 0);
}

kernel void layers(image1d_array_t image, write_only image3d_t out) {
  const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  __builtin_IB_write_3d_ui(out, 0, __builtin_IB_OCL_1darr_ldui(image, (int2)(2, 1), 0), 0);
  uint4 first = __builtin_IB_OCL_1darr_sample_lui(image, nearest, (float2)(-4, 0.6f), 0);
  __builtin_IB_write_3d_ui(out, (int4)(1, 0, 0, 0), first, 0);
  for (int x = 0; x < 2; x++)
    __builtin_IB_write_3d_ui(out, (int4)(x, 0, 1, 0), 0, 0);
}

kernel void samples(image2d_msaa_t image, global float *out) {
  int2 at = (int2)(1, 0);
  out[0] = __builtin_IB_OCL_2d_ld2dms(image, at, 2, __builtin_IB_OCL_2d_ldmcs(image, at)).x;
  vstore2(__builtin_IB_samplepos(image, 1).xy, 0, out + 1);
}
