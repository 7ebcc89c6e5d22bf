// A kernel written against AMD's image functions. It runs with no GPU:
//   clforge run examples/amd_images.cl --device gfx1100
/*!
[config]
kernel_name: shrink
global_size: 2 0 0

[test]
arg_in: 0 image float 1 3 10 30  5 7 50 70 image_type 2d image_width 4 image_height 2 \
  image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode CLAMP_TO_EDGE filter_mode LINEAR
arg_out: 2 image float 4 40 image_type 2d image_width 2 image_height 1 \
  image_channel_order R image_channel_data_type FLOAT
!*/
#include <clforge_ockl.h>

kernel void shrink(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
  int x = (int)get_global_id(0), width = __ockl_image_width_2D(clforge_descriptor(to));
  float2 at = (float2)(((float)x + 0.5f) / (float)width, 0.5f);
  float4 mean = __ockl_image_sample_2D(clforge_descriptor(from), clforge_descriptor(sampler), at);
  __ockl_image_store_2D(clforge_descriptor(to), (int2)(x, 0), mean);
}
