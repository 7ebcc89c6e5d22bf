// The specification lets a write to halves round toward zero. Here it rounds to nearest even, and keeps
// subnormal halves. The other types take the preferred conversions.
/*!
[config]
kernel_name: k

[test]
name: half
arg_in: 0 float4 0x1.003p0 0x1.002p0 65520 -0x1.8p-24
arg_out: 1 image ushort4 0x3c01 0x3c00 0x7c00 0x8002 image_type 2d image_width 1 image_height 1 \
  image_channel_order RGBA image_channel_data_type HALF_FLOAT

[test]
name: signed and normalised
arg_in: 0 float4 -2 -1 0.5 nan
arg_out: 1 image char4 0 64 -127 -128 image_type 2d image_width 1 image_height 1 \
  image_channel_order ABGR image_channel_data_type SNORM_INT8

[test]
name: 10, 10, 10 and 2 bits
arg_in: 0 float4 7 0 0.5 0.4
arg_out: 1 image uint 0xffc00801 image_type 2d image_width 1 image_height 1 \
  image_channel_order RGBA image_channel_data_type UNORM_INT_101010_2

[test]
name: sRGB, in three bytes
arg_in: 0 float4 0.5 0.001 inf 1
arg_out: 1 image uchar3 188 3 255 image_type 2d image_width 1 image_height 1 \
  image_channel_order sRGB image_channel_data_type UNORM_INT8

[test]
name: a depth, beside its stencil
kernel_name: depth
arg_in: 0 float 1
arg_in: 1 image uint 0x5a000123 image_type 2d_depth image_width 1 image_height 1 \
  image_channel_order DEPTH_STENCIL image_channel_data_type UNORM_INT24
arg_out: 1 image uint 0x5affffff image_type 2d_depth image_width 1 image_height 1 \
  image_channel_order DEPTH_STENCIL image_channel_data_type UNORM_INT24
!*/
kernel void k(float4 color, write_only image2d_t image) { write_imagef(image, (int2)0, color); }

kernel void depth(float z, write_only image2d_depth_t image) { write_imagef(image, (int2)0, z); }
