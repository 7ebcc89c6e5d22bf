// The builtins of clforge_images.h: gathers, cube maps and cube arrays.
#include "image/color.h"
#include "image/sampled.h"

#define STAMP(name, channel) \
  EXPORT float4 _cl_clforge_gather4##name(read_only image2d_t image, sampler_t sampler, \
                                          float2 at) { \
    return gather_channel(DESCRIPTOR(image), SAMPLER_BITS(sampler), at, channel); \
  }
STAMP(r, 0)
STAMP(g, 1)
STAMP(b, 2)
STAMP(a, 3)
#undef STAMP

// Reads a pixel of a cube's face, where `at.z` is the cube. The cube and the face are clamped
// separately, so that a face that is out of range stays in its cube.
INTERNAL uint4 read_face(descriptor image, int3 at, int face, int level) {
  int4 inside = clamp_index((int4)(at.z, face, 0, 0), (int4)(cube_count(image), FACES, 1, 1));
  return read_pixel(image, COLOR_float, (int4)(at.xy, FACES * inside.x + inside.y, 0), level);
}

INTERNAL void write_face(descriptor image, int3 at, int face, int level, uint4 value) {
  if ((uint)at.z < (uint)cube_count(image) && (uint)face < FACES)
    write_pixel(image, COLOR_float, (int4)(at.xy, FACES * at.z + face, 0), level, value);
}

OVERLOADED int3 with_cube(int2 at) { return (int3)(at, 0); }
OVERLOADED int3 with_cube(int4 at) { return at.xyz; }

#define EACH_CUBE(stamp, access) \
  stamp(cubef, false, int2, float4, access) stamp(cube_arrayf, true, int4, float4, access) \
      stamp(cubeh, false, int2, half4, access) stamp(cube_arrayh, true, int4, half4, access)

#define STAMP(name, is_array, index, color, access) \
  EXPORT color _cl_clforge_read_##name(access image2d_array_t image, sampler_t sampler, \
                                       float4 direction) { \
    return to_##color(sample_cube(CUBES_FOR(color, image), without_levels(SAMPLER_BITS(sampler)), \
                                  is_array, direction, FIRST_LEVEL)); \
  } \
  EXPORT color _cl_clforge_read_##name(access image2d_array_t image, sampler_t sampler, \
                                       float4 direction, float lod) { \
    return to_##color(sample_cube(CUBES_FOR(color, image), SAMPLER_BITS(sampler), is_array, \
                                  direction, at_lod(lod))); \
  }
EACH_CUBE(STAMP, read_only);
#undef STAMP

#define STAMP(name, is_array, index, color, access) \
  EXPORT color _cl_clforge_read_##name(access image2d_array_t image, index at, int face) { \
    return to_##color(read_face(CUBES_FOR(color, image), with_cube(at), face, 0)); \
  } \
  EXPORT color _cl_clforge_read_##name(access image2d_array_t image, index at, int face, \
                                       int level) { \
    return to_##color(read_face(CUBES_FOR(color, image), with_cube(at), face, level)); \
  }
EACH_CUBE(STAMP, read_only);
EACH_CUBE(STAMP, read_write);
#undef STAMP

#define STAMP(name, is_array, index, color, access) \
  EXPORT void _cl_clforge_write_##name(access image2d_array_t image, index at, int face, \
                                       color value) { \
    write_face(CUBES_FOR(color, image), with_cube(at), face, 0, from_##color(value)); \
  } \
  EXPORT void _cl_clforge_write_##name(access image2d_array_t image, index at, int face, \
                                       int level, color value) { \
    write_face(CUBES_FOR(color, image), with_cube(at), face, level, from_##color(value)); \
  }
EACH_CUBE(STAMP, write_only);
EACH_CUBE(STAMP, read_write);
#undef STAMP

#define STAMP(access) \
  EXPORT size_t _cl_clforge_get_cube_array_size(access image2d_array_t image) { \
    return cube_count(DESCRIPTOR(image)); \
  }
STAMP(read_only)
STAMP(write_only)
STAMP(read_write)
#undef STAMP
