// A kernel written against the builtins of Intel's graphics compiler. It runs with no GPU:
//   clforge run examples/intel_images.cl --device genisa
/*!
[config]
kernel_name: shrink
global_size: 2 0 0

[test]
arg_in: 0 image float 1 3 10 30  5 7 50 70 image_type 2d image_width 4 image_height 2 \
  image_channel_order R image_channel_data_type FLOAT
arg_out: 1 image float 4 40 image_type 2d image_width 2 image_height 1 \
  image_channel_order R image_channel_data_type FLOAT
!*/
#include <clforge_igc.h>

constant sampler_t smooth =
    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void shrink(read_only image2d_t from, write_only image2d_t to) {
  int x = (int)get_global_id(0);
  float2 at = (float2)(((float)x + 0.5f) / (float)get_image_width(to), 0.5f);
  float4 mean = __builtin_IB_OCL_2d_sample_l(from, smooth, at, 0);
  __builtin_IB_write_2d_f(to, (int2)(x, 0), mean, 0);
}
