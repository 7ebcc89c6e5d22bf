// Samplers made from constants, at program scope and in a kernel.
/*!
[config]
kernel_name: k

[test]
arg_in: 0 image uchar4 0 51 102 255  255 51 0 255 \
  image_type 2d image_width 2 image_height 1 \
  image_channel_order RGBA image_channel_data_type UNORM_INT8
arg_out: 1 buffer float4[4] 0 0.2 0.4 1  1 0.2 0 1  0 0 0 0  0.5 0.2 0.2 1
!*/
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void k(read_only image2d_t image, global float4 *out) {
  const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  const sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
  out[0] = read_imagef(image, edge, (int2)(-9, -9));
  out[1] = read_imagef(image, edge, (int2)(40, 40));
  out[2] = read_imagef(image, border, (int2)(-1, 0));
  out[3] = read_imagef(image, tiled, (float2)(3.0f, 0.5f));
}
