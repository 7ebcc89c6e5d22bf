// The border is opaque only for an order with neither an alpha nor an ignored channel. Each test reads
// left of a one-pixel image, the pixel itself, and halfway between the two.
/*!
[config]
kernel_name: k

[test]
name: R
arg_in: 0 image float 0.5 image_type 2d image_width 1 image_height 1 \
  image_channel_order R image_channel_data_type FLOAT
arg_out: 1 buffer float4[3] 0 0 0 1  0.5 0 0 1  0.25 0 0 1

[test]
name: Rx
arg_in: 0 image float2 0.5 9 image_type 2d image_width 1 image_height 1 \
  image_channel_order Rx image_channel_data_type FLOAT
arg_out: 1 buffer float4[3] 0 0 0 0  0.5 0 0 1  0.25 0 0 0.5

[test]
name: A
arg_in: 0 image half 3 image_type 2d image_width 1 image_height 1 \
  image_channel_order A image_channel_data_type HALF_FLOAT
arg_out: 1 buffer float4[3] 0 0 0 0  0 0 0 3  0 0 0 1.5

[test]
name: LUMINANCE
arg_in: 0 image char -128 image_type 2d image_width 1 image_height 1 \
  image_channel_order LUMINANCE image_channel_data_type SNORM_INT8
arg_out: 1 buffer float4[3] 0 0 0 1  -1 -1 -1 1  -0.5 -0.5 -0.5 1

[test]
name: INTENSITY
arg_in: 0 image ushort 13107 image_type 2d image_width 1 image_height 1 \
  image_channel_order INTENSITY image_channel_data_type UNORM_INT16
arg_out: 1 buffer float4[3] 0 0 0 0  0.2 0.2 0.2 0.2  0.1 0.1 0.1 0.1

[test]
name: ARGB
arg_in: 0 image float4 8 2 4 6 image_type 2d image_width 1 image_height 1 \
  image_channel_order ARGB image_channel_data_type FLOAT
arg_out: 1 buffer float4[3] 0 0 0 0  2 4 6 8  1 2 3 4

[test]
name: 565, with red in the high bits
arg_in: 0 image ushort 0xfaa0 image_type 2d image_width 1 image_height 1 \
  image_channel_order RGB image_channel_data_type UNORM_SHORT_565
arg_out: 1 buffer float4[3] 0 0 0 1  1 0.333333333 0 1  0.5 0.166666667 0 1

[test]
name: sRGB, which is filtered after it is made linear
arg_in: 0 image uchar4 128 0 255 51 image_type 2d image_width 1 image_height 1 \
  image_channel_order sBGRA image_channel_data_type UNORM_INT8
arg_out: 1 buffer float4[3] 0 0 0 0  1 0 0.2158605 0.2  0.5 0 0.10793025 0.1
!*/
kernel void k(read_only image2d_t image, global float4 *out) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  out[0] = read_imagef(image, nearest, (int2)(-1, 0));
  out[1] = read_imagef(image, nearest, (int2)(0, 0));
  out[2] = read_imagef(image, linear, (float2)(0, 0.5f));
}
