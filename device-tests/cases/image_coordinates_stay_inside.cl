// Coordinates far off either side take the edge, with padding between the rows and the slices. Writes
// out there are dropped, and so are those of a colour type that the format lacks.
/*!
[config]
dimensions: 1

[test]
kernel_name: far_reads
global_size: 5 0 0
arg_in: 0 image uint 1 2  3 4   5 6  7 8 image_type 3d image_width 2 image_height 2 image_depth 2 \
  image_row_pitch 12 image_slice_pitch 40 image_channel_order R image_channel_data_type UNSIGNED_INT32
arg_in: 1 buffer float3[5] -9 -9 -9  40 40 40  1e30 -1e30 0  -inf inf inf  nan nan nan
arg_out: 2 buffer uint[5] 1 8 2 7 1

[test]
kernel_name: stray_writes
arg_in: 0 image short 1 2 3 4 image_type 1d_array image_width 2 image_array_size 2 \
  image_channel_order R image_channel_data_type SIGNED_INT16
arg_out: 0 image short 1 2 32767 4 image_type 1d_array image_width 2 image_array_size 2 \
  image_channel_order R image_channel_data_type SIGNED_INT16
arg_out: 1 buffer float4[1] 0 0 0 0
!*/
kernel void far_reads(read_only image3d_t image, global float3 *at, global uint *out) {
  const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  size_t i = get_global_id(0);
  out[i] = read_imageui(image, edge, (float4)(at[i], 0)).x;
}

kernel void stray_writes(read_write image1d_array_t image, global float4 *out) {
  write_imagei(image, (int2)(0, 1), 70000);
  write_imagei(image, (int2)(2, 0), 9);
  write_imagei(image, (int2)(-1, 1), 9);
  write_imagei(image, (int2)(0, INT_MIN), 9);
  write_imagef(image, (int2)(1, 1), 9);
  *out = read_imagef(image, (int2)(1, 1));
}
