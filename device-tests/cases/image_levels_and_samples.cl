// Levels of detail, as given and from gradients, under each mip filter and within a sampler's limits.
/*!
[config]
kernel_name: levels

[test]
name: the nearest level
arg_in: 0 image float 1 2 3 4  10 20  100 image_type 1d image_width 4 image_mip_levels 3 \
  image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
arg_out: 2 buffer float[6] 4 4 20 100 20 3

[test]
name: between levels, and within limits
arg_in: 0 image float 1 2 3 4  10 20  100 image_type 1d image_width 4 image_mip_levels 3 \
  image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST \
  mip_filter_mode LINEAR lod_min 0.5 lod_max 1.75
arg_out: 2 buffer float[6] 4 12 40 80 20 3

[test]
kernel_name: samples
arg_in: 0 image uchar 1 2 3  4 5 6   7 8 9  10 11 12 \
  image_type 2d_array_msaa image_width 2 image_height 1 image_array_size 2 image_samples 3 \
  image_channel_order R image_channel_data_type UNSIGNED_INT8
arg_out: 1 buffer uint[4] 5 9 12 3
!*/
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

kernel void levels(read_only image1d_t image, sampler_t sampler, global float *out) {
  out[0] = read_imagef(image, sampler, 0.9f).x;
  out[1] = read_imagef(image, sampler, 0.9f, NAN).x;
  out[2] = read_imagef(image, sampler, 0.9f, 1.25f).x;
  out[3] = read_imagef(image, sampler, 0.9f, INFINITY).x;
  out[4] = read_imagef(image, sampler, 0.9f, 0.1f, -0.5f).x;
  out[5] = get_image_num_mip_levels(image);
}

kernel void samples(read_only image2d_array_msaa_t image, global uint *out) {
  out[0] = read_imageui(image, (int4)(1, 0, 0, 0), 1).x;
  out[1] = read_imageui(image, (int4)(0, 0, 1, 0), 2).x;
  out[2] = read_imageui(image, (int4)(1, 0, 1, 0), INT_MAX).x;
  out[3] = get_image_num_samples(image);
}
