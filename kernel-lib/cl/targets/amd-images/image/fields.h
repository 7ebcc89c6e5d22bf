// The accessors of an image's descriptor. That is either ROCm's twelve words, or a `clforge_image`
// for an image that the hardware cannot handle. ROCm's words hold an image resource descriptor (T#)
// or a buffer's (V#), then HSA's numbers for the channel type and order, and the width.
#pragma once

#include "base/real.h"
#include "image/hsa.h"
#include "image/sampler.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// The geometry and the data type select an image instruction, so both must be known at compile
// time.
enum geometry {
  GEOMETRY_1d,
  GEOMETRY_1darray,
  GEOMETRY_2d,
  GEOMETRY_2darray,
  GEOMETRY_3d,
  GEOMETRY_cube,
  GEOMETRY_buffer,
  GEOMETRY_multisample
};
enum lanes {
  LANES_float4,
  LANES_half4,
  LANES_depth,
  LANES_int4 = LANES_float4,
  LANES_uint4 = LANES_float4
};

typedef struct {
  constant uint *words;
  enum geometry geometry;
  enum lanes lanes;
} descriptor;

#define STAMP_ONE(image, name) \
  OVERLOADED enum geometry geometry_of(image unused __attribute__((unused))) { \
    return GEOMETRY_##name; \
  }
#define STAMP(image, name) \
  STAMP_ONE(read_only image, name) \
  STAMP_ONE(write_only image, name) \
  STAMP_ONE(read_write image, name)
STAMP(image1d_t, 1d)
STAMP(image1d_array_t, 1darray)
STAMP(image1d_buffer_t, buffer)
STAMP(image2d_t, 2d)
STAMP(image2d_depth_t, 2d)
STAMP(image2d_array_t, 2darray)
STAMP(image2d_array_depth_t, 2darray)
STAMP(image3d_t, 3d)
STAMP(image2d_msaa_t, multisample)
STAMP(image2d_msaa_depth_t, multisample)
STAMP(image2d_array_msaa_t, multisample)
STAMP(image2d_array_msaa_depth_t, multisample)
#undef STAMP
#undef STAMP_ONE

#define DESCRIPTOR_FOR(color, image) \
  ((descriptor){AS(constant uint *, image), geometry_of(image), LANES_##color})
#define DESCRIPTOR(image) DESCRIPTOR_FOR(float4, image)
#define CUBES_FOR(color, image) \
  ((descriptor){AS(constant uint *, image), GEOMETRY_cube, LANES_##color})
#define SAMPLER_BITS(sampler) sampler_bits(*AS(constant uint4 *, sampler))

// Whether the descriptor is the hardware's. The fourth word tells: in a `clforge_image` it is the
// height, which is 1 for a buffer. A T# has its type in the top bits of that word, and a V# has its
// format above the lowest bit.
INTERNAL bool is_native(descriptor image) {
  uint word = image.words[3];
  return image.geometry == GEOMETRY_buffer
             ? word != 1
             : image.geometry != GEOMETRY_multisample && word >> 28 != 0;
}

INTERNAL constant struct clforge_image *software_image(descriptor image) {
  return (constant void *)image.words;
}

// Reads a field of a T# that stores a count minus 1. The field must lie within one word.
INTERNAL uint count_at(descriptor image, int first, int bits) {
  return (image.words[first / 32] >> first % 32 & ((1U << bits) - 1)) + 1;
}

INTERNAL uint native_height(descriptor image) {
  return count_at(image, 78, GENERATION < 12 ? 14 : 16);
}
// The depth of a volume, or else the number of layers.
INTERNAL uint native_slices(descriptor image) {
  return count_at(image, 128, GENERATION < 12 ? 13 : 14);
}
INTERNAL uint native_levels(descriptor image) {
  return GENERATION < 12 ? count_at(image, 112, 4) : count_at(image, 111, 5);
}

INTERNAL bool has_layers(enum geometry geometry) {
  return geometry == GEOMETRY_1darray || geometry == GEOMETRY_2darray || geometry == GEOMETRY_cube;
}

INTERNAL int axis_count(enum geometry geometry) {
  return geometry == GEOMETRY_3d                                       ? 3
         : geometry <= GEOMETRY_1darray || geometry == GEOMETRY_buffer ? 1
                                                                       : 2;
}

INTERNAL int4 native_dimensions(descriptor image) {
  int axes = axis_count(image.geometry);
  return AS(int4, (uint4)(image.words[10], axes > 1 ? native_height(image) : 1,
                          axes > 2 ? native_slices(image) : 1, 0));
}

INTERNAL uint channel_order(descriptor image) {
  return is_native(image) ? HSA_ORDERS[image.words[9]] : software_image(image)->channel_order;
}

INTERNAL uint channel_type(descriptor image) {
  return is_native(image) ? HSA_TYPES[image.words[8]] : software_image(image)->channel_type;
}

INTERNAL int level_count(descriptor image) {
  return image.geometry == GEOMETRY_buffer
             ? 1
             : (int)(is_native(image) ? native_levels(image) : software_image(image)->level_count);
}

INTERNAL int layer_count(descriptor image) {
  return (int)(!is_native(image)            ? software_image(image)->layers
               : has_layers(image.geometry) ? native_slices(image)
                                            : 1);
}

INTERNAL int sample_count(descriptor image) {
  return image.geometry == GEOMETRY_multisample ? (int)software_image(image)->samples : 1;
}

// The width, the height and the depth of the first level, and 0.
INTERNAL int4 dimensions_of(descriptor image) {
  constant struct clforge_image *own = software_image(image);
  return is_native(image) ? native_dimensions(image)
                          : AS(int4, (uint4)(own->width, own->height, own->depth, 0));
}

// Returns a mip level's memory. Only a `clforge_image` has this.
INTERNAL struct clforge_image_level level_of(descriptor image, int level) {
  return ((const global struct clforge_image_level *)software_image(image)->levels)[level];
}
