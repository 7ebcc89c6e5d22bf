// clforge's own builtins, through their header. The tens of a cube's pixel are its face.
/*!
[config]
dimensions: 1

[test]
kernel_name: cube
global_size: 7 0 0
arg_in: 0 image float 0 1 2 3  10 11 12 13  20 21 22 23  30 31 32 33  40 41 42 43  50 51 52 53 \
  image_type 2d_array image_width 2 image_height 2 image_array_size 6 \
  image_channel_order R image_channel_data_type FLOAT
arg_in: 1 buffer float3[7] 2 1 -1  -2 1 -1  1 2 -1  1 -2 -1  -1 -1 2  -1 -1 -2  1 1 1
arg_out: 2 buffer float[7] 1 10 21 33 42 53 41

[test]
kernel_name: second_cube
arg_in: 0 image uchar repeat 0 image_type 2d_array image_width 1 image_height 1 image_array_size 12 \
  image_channel_order R image_channel_data_type UNORM_INT8
arg_out: 0 image uchar 0 0 0 0 0 0  0 0 0 0 51 0 \
  image_type 2d_array image_width 1 image_height 1 image_array_size 12 \
  image_channel_order R image_channel_data_type UNORM_INT8

[test]
kernel_name: gather
arg_in: 0 image float2 1 10  2 20  3 30  4 40 image_type 2d image_width 2 image_height 2 \
  image_channel_order RG image_channel_data_type FLOAT
arg_out: 1 buffer float4[3] 3 4 2 1  40 0 0 20  1 1 1 1
!*/
#include <clforge_images.h>

constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void cube(read_only image2d_array_t image, global float3 *direction, global float *out) {
  size_t i = get_global_id(0);
  out[i] = clforge_read_cubef(image, sampler, (float4)(direction[i], 0)).x;
}

kernel void second_cube(write_only image2d_array_t image) {
  int last = clforge_get_cube_array_size(image) - 1;
  clforge_write_cube_arrayf(image, (int4)(0, 0, last, 0), 4, 0.2f);
  clforge_write_cubef(image, (int2)0, 6, 1);
}

kernel void gather(read_only image2d_t image, global float4 *out) {
  out[0] = clforge_gather4r(image, sampler, (float2)(1, 1));
  out[1] = clforge_gather4g(image, sampler, (float2)(2, 1));
  out[2] = clforge_gather4a(image, sampler, (float2)(2, 1));
}
