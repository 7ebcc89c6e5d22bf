// AMD's image instructions, which `lowering` defines. Coordinates are the axes and then the layer
// or the face. A colour is passed as floats that hold its bits, whatever its type.
#pragma once

#include "image/color.h"
#include "image/descriptor.h"

#define INDEX uint8 image, int4 at, int level
#define POSITION uint8 image, uint4 sampler, float4 at, float lod, float4 dx, float4 dy

#define FOR_EACH_GEOMETRY(stamp, ...) \
  stamp(1d, __VA_ARGS__) stamp(1darray, __VA_ARGS__) stamp(2d, __VA_ARGS__) \
      stamp(2darray, __VA_ARGS__) stamp(3d, __VA_ARGS__) stamp(cube, __VA_ARGS__)

#define DECLARE_ACCESS(geometry, color) \
  color __clg_load_##geometry##_##color(INDEX); \
  void __clg_store_##geometry##_##color(INDEX, color value);
#define DECLARE(geometry, color) \
  DECLARE_ACCESS(geometry, color) \
  color __clg_sample_##geometry##_##color(POSITION); \
  color __clg_sample_lod_##geometry##_##color(POSITION); \
  color __clg_sample_gradients_##geometry##_##color(POSITION);
#define STAMP(color) \
  FOR_EACH_GEOMETRY(DECLARE, color) \
  DECLARE_ACCESS(buffer, color)
STAMP(float4)
STAMP(half4)
STAMP(depth)
#undef STAMP

float4 __clg_gather0(POSITION), __clg_gather1(POSITION), __clg_gather2(POSITION),
    __clg_gather3(POSITION);

// The cube instructions. For a direction, they give its face, its two components across that face,
// and twice its major component, with the sign.
float __clg_cube_id(float x, float y, float z), __clg_cube_sc(float x, float y, float z);
float __clg_cube_tc(float x, float y, float z), __clg_cube_ma(float x, float y, float z);

#undef DECLARE
#undef DECLARE_ACCESS
#undef INDEX
#undef POSITION

// Returns the image's T#. A cube map may be passed as an array, whose T# differs only in its type,
// so that field is set here.
INTERNAL uint8 resource(descriptor image) {
  uint8 words = *(constant uint8 *)image.words;
  if (image.geometry == GEOMETRY_cube)
    words.s3 = (words.s3 & 0x0fffffff) | 11U << 28;
  return words;
}

// READ_AS and WRITE_AS return from the enclosing function with one instruction. CASE selects that
// instruction for `image`.
#define READ_AS(color, name, ...) return from_##color(JOIN(__clg_, name, _, color)(__VA_ARGS__))
#define WRITE_AS(color, name, ...) \
  return JOIN(__clg_, name, _, color)(__VA_ARGS__, to_##color(value))
#define CASE(geometry, direction, operation, ...) \
  case GEOMETRY_##geometry: \
    if (image.lanes == LANES_half4) \
      direction(half4, operation##_##geometry, __VA_ARGS__); \
    if (image.lanes == LANES_depth) \
      direction(depth, operation##_##geometry, __VA_ARGS__); \
    direction(float4, operation##_##geometry, __VA_ARGS__);

// LLVM selects the instruction without a mip level if the level is a constant 0.
INTERNAL uint4 load(descriptor image, int4 at, int level) {
  switch (image.geometry) {
    FOR_EACH_GEOMETRY(CASE, READ_AS, load, resource(image), at, level)
    CASE(buffer, READ_AS, load, resource(image), at, 0)
  default:
    __builtin_unreachable();
  }
}

INTERNAL void store(descriptor image, uint8 words, int4 at, int level, uint4 value) {
  switch (image.geometry) {
    FOR_EACH_GEOMETRY(CASE, WRITE_AS, store, words, at, level)
    CASE(buffer, WRITE_AS, store, words, at, 0)
  default:
    __builtin_unreachable();
  }
}

#define STAMP(operation) \
  INTERNAL uint4 operation(descriptor image, uint4 sampler, float4 at, float lod, float4 dx, \
                           float4 dy) { \
    switch (image.geometry) { \
      FOR_EACH_GEOMETRY(CASE, READ_AS, operation, resource(image), sampler, at, lod, dx, dy) \
    default: \
      __builtin_unreachable(); \
    } \
  }
STAMP(sample)
STAMP(sample_lod)
STAMP(sample_gradients)
#undef STAMP
#undef CASE

INTERNAL float4 gather(descriptor image, uint4 sampler, float2 position, int channel) {
  uint8 words = resource(image);
  float4 at = (float4)(position, 0, 0);
  return channel == 0   ? __clg_gather0(words, sampler, at, 0, 0, 0)
         : channel == 1 ? __clg_gather1(words, sampler, at, 0, 0, 0)
         : channel == 2 ? __clg_gather2(words, sampler, at, 0, 0, 0)
                        : __clg_gather3(words, sampler, at, 0, 0, 0);
}

// Converts a direction to the hardware's cube coordinates. These run from 1 to 2 on a face, and
// count eight faces for each cube.
INTERNAL float4 on_face(float4 d, float cube) {
  float2 across = (float2)(__clg_cube_sc(d.x, d.y, d.z), __clg_cube_tc(d.x, d.y, d.z));
  return (float4)(across / __builtin_fabsf(__clg_cube_ma(d.x, d.y, d.z)) + 1.5f,
                  8 * cube + __clg_cube_id(d.x, d.y, d.z), 0);
}
