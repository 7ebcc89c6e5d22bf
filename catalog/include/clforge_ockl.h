// The image functions of AMD's device libraries, for the AMD targets. docs/amd.md describes them.
#ifndef CLFORGE_OCKL_H
#define CLFORGE_OCKL_H

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Each list calls `stamp` for shapes: with the suffix of the colour type, the shape's name, the
// widths of its coordinates and of its gradients, and the colour type.
#define CLFORGE_OCKL_PLANES(stamp, suffix, color) \
  stamp(suffix, 1D, , , color) stamp(suffix, 1Da, 2, , color) stamp(suffix, 2D, 2, 2, color) \
      stamp(suffix, 2Da, 4, 2, color) stamp(suffix, 3D, 4, 4, color)
#define CLFORGE_OCKL_CUBES(stamp, suffix, color) \
  stamp(suffix, CM, 2, , color) stamp(suffix, CMa, 4, , color)
#define CLFORGE_OCKL_DEPTHS(stamp) stamp(, 2Dd, 2, 2, float) stamp(, 2Dad, 4, 2, float)
#define CLFORGE_OCKL_BUFFERS(stamp, suffix, color) stamp(suffix, 1Db, , , color)
#define CLFORGE_OCKL_COLORS(list, stamp) list(stamp, , float4) list(stamp, h, half4)

#define CLFORGE_IMAGE constant uint *image
#define CLFORGE_ACCESS(suffix, shape, n, axes, color) \
  color __ockl_image_load##suffix##_##shape(CLFORGE_IMAGE, int##n at); \
  void __ockl_image_store##suffix##_##shape(CLFORGE_IMAGE, int##n at, color value);
#define CLFORGE_SAMPLE(suffix, shape, n, color) \
  color __ockl_image_sample##suffix##_##shape(CLFORGE_IMAGE, constant uint *sampler, float##n at); \
  color __ockl_image_sample##suffix##_lod_##shape(CLFORGE_IMAGE, constant uint *sampler, \
                                                  float##n at, float lod);
#define CLFORGE_PLANE(suffix, shape, n, axes, color) \
  CLFORGE_ACCESS(suffix, shape, n, axes, color) \
  CLFORGE_SAMPLE(suffix, shape, n, color) \
  color __ockl_image_load##suffix##_lod_##shape(CLFORGE_IMAGE, int##n at, int level); \
  void __ockl_image_store##suffix##_lod_##shape(CLFORGE_IMAGE, int##n at, int level, color value); \
  color __ockl_image_sample##suffix##_grad_##shape(CLFORGE_IMAGE, constant uint *sampler, \
                                                   float##n at, float##axes dx, float##axes dy);
#define CLFORGE_CUBE(suffix, shape, n, axes, color) \
  CLFORGE_SAMPLE(suffix, shape, 4, color) \
  color __ockl_image_load##suffix##_##shape(CLFORGE_IMAGE, int##n at, int face); \
  color __ockl_image_load##suffix##_lod_##shape(CLFORGE_IMAGE, int##n at, int face, int level); \
  void __ockl_image_store##suffix##_##shape(CLFORGE_IMAGE, int##n at, int face, color value); \
  void __ockl_image_store##suffix##_lod_##shape(CLFORGE_IMAGE, int##n at, int face, int level, \
                                                color value);

CLFORGE_OCKL_COLORS(CLFORGE_OCKL_PLANES, CLFORGE_PLANE)
CLFORGE_OCKL_DEPTHS(CLFORGE_PLANE)
CLFORGE_OCKL_COLORS(CLFORGE_OCKL_CUBES, CLFORGE_CUBE)
CLFORGE_OCKL_COLORS(CLFORGE_OCKL_BUFFERS, CLFORGE_ACCESS)

float4 __ockl_image_gather4r_2D(CLFORGE_IMAGE, constant uint *sampler, float2 at);
float4 __ockl_image_gather4g_2D(CLFORGE_IMAGE, constant uint *sampler, float2 at);
float4 __ockl_image_gather4b_2D(CLFORGE_IMAGE, constant uint *sampler, float2 at);
float4 __ockl_image_gather4a_2D(CLFORGE_IMAGE, constant uint *sampler, float2 at);

// This calls `stamp` with each query, and each shape that has it.
#define CLFORGE_OCKL_ANY(stamp, shape) \
  stamp(width, shape) stamp(channel_order, shape) stamp(channel_data_type, shape)
#define CLFORGE_OCKL_LINE(stamp, shape) \
  CLFORGE_OCKL_ANY(stamp, shape) \
  stamp(num_mip_levels, shape)
#define CLFORGE_OCKL_AREA(stamp, shape) \
  CLFORGE_OCKL_LINE(stamp, shape) \
  stamp(height, shape)
#define CLFORGE_OCKL_QUERIES(stamp) \
  CLFORGE_OCKL_ANY(stamp, 1Db) \
  CLFORGE_OCKL_LINE(stamp, 1D) \
  CLFORGE_OCKL_LINE(stamp, 1Da) \
  CLFORGE_OCKL_AREA(stamp, 2D) \
  CLFORGE_OCKL_AREA(stamp, 2Da) \
  CLFORGE_OCKL_AREA(stamp, 2Dd) \
  CLFORGE_OCKL_AREA(stamp, 2Dad) \
  CLFORGE_OCKL_AREA(stamp, 3D) \
  CLFORGE_OCKL_AREA(stamp, CM) \
  CLFORGE_OCKL_AREA(stamp, CMa) \
  stamp(depth, 3D) stamp(array_size, 1Da) stamp(array_size, 2Da) stamp(array_size, 2Dad) \
      stamp(array_size, CMa)
#define CLFORGE_QUERY(name, shape) int __ockl_image_##name##_##shape(CLFORGE_IMAGE);
CLFORGE_OCKL_QUERIES(CLFORGE_QUERY)

// clforge_descriptor gives what those functions take, of an OpenCL image or sampler. A cube map
// comes from an image2d_array_t.
#define CLFORGE_OCKL_IMAGES(stamp, access) \
  stamp(access image1d_t) stamp(access image1d_array_t) stamp(access image1d_buffer_t) \
      stamp(access image2d_t) stamp(access image2d_array_t) stamp(access image2d_depth_t) \
          stamp(access image2d_array_depth_t) stamp(access image3d_t)
#define CLFORGE_DESCRIPTOR(type) \
  __attribute__((overloadable)) constant uint *clforge_descriptor(type handle);
CLFORGE_DESCRIPTOR(sampler_t)
CLFORGE_OCKL_IMAGES(CLFORGE_DESCRIPTOR, read_only)
CLFORGE_OCKL_IMAGES(CLFORGE_DESCRIPTOR, write_only)
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images)
CLFORGE_OCKL_IMAGES(CLFORGE_DESCRIPTOR, read_write)
#endif

#undef CLFORGE_IMAGE
#undef CLFORGE_ACCESS
#undef CLFORGE_SAMPLE
#undef CLFORGE_PLANE
#undef CLFORGE_CUBE
#undef CLFORGE_QUERY
#undef CLFORGE_DESCRIPTOR

#endif
