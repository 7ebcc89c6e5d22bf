// clforge's own image builtins, for OpenCL C. docs/images.md gives their equations.
#ifndef CLFORGE_IMAGES_H
#define CLFORGE_IMAGES_H

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CLFORGE_BUILTIN __attribute__((overloadable))

// One channel of the four pixels that a linear filter would take, in the order (i0, j1), (i1, j1),
// (i1, j0), (i0, j0).
CLFORGE_BUILTIN float4 clforge_gather4r(read_only image2d_t image, sampler_t sampler, float2 at);
CLFORGE_BUILTIN float4 clforge_gather4g(read_only image2d_t image, sampler_t sampler, float2 at);
CLFORGE_BUILTIN float4 clforge_gather4b(read_only image2d_t image, sampler_t sampler, float2 at);
CLFORGE_BUILTIN float4 clforge_gather4a(read_only image2d_t image, sampler_t sampler, float2 at);

// A cube map is six layers of an image2d_array_t: the faces +x, -x, +y, -y, +z and -z. In a cube
// array, `direction.w` or `at.z` picks the cube.
#define CLFORGE_SAMPLES(name, index, color, access) \
  CLFORGE_BUILTIN color clforge_read_##name(access image2d_array_t image, sampler_t sampler, \
                                            float4 direction); \
  CLFORGE_BUILTIN color clforge_read_##name(access image2d_array_t image, sampler_t sampler, \
                                            float4 direction, float lod);
#define CLFORGE_READS(name, index, color, access) \
  CLFORGE_BUILTIN color clforge_read_##name(access image2d_array_t image, index at, int face); \
  CLFORGE_BUILTIN color clforge_read_##name(access image2d_array_t image, index at, int face, \
                                            int level);
#define CLFORGE_WRITES(name, index, color, access) \
  CLFORGE_BUILTIN void clforge_write_##name(access image2d_array_t image, index at, int face, \
                                            color value); \
  CLFORGE_BUILTIN void clforge_write_##name(access image2d_array_t image, index at, int face, \
                                            int level, color value);
#define CLFORGE_EACH_CUBE(declare, access) \
  declare(cubef, int2, float4, access) declare(cube_arrayf, int4, float4, access) \
      declare(cubeh, int2, half4, access) declare(cube_arrayh, int4, half4, access)

CLFORGE_BUILTIN size_t clforge_get_cube_array_size(read_only image2d_array_t image);
CLFORGE_BUILTIN size_t clforge_get_cube_array_size(write_only image2d_array_t image);
CLFORGE_EACH_CUBE(CLFORGE_SAMPLES, read_only)
CLFORGE_EACH_CUBE(CLFORGE_READS, read_only)
CLFORGE_EACH_CUBE(CLFORGE_WRITES, write_only)

#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images)
CLFORGE_BUILTIN size_t clforge_get_cube_array_size(read_write image2d_array_t image);
CLFORGE_EACH_CUBE(CLFORGE_READS, read_write)
CLFORGE_EACH_CUBE(CLFORGE_WRITES, read_write)
#endif

#undef CLFORGE_BUILTIN
#undef CLFORGE_SAMPLES
#undef CLFORGE_READS
#undef CLFORGE_WRITES
#undef CLFORGE_EACH_CUBE

#endif
