// The image builtins of OpenCL C, for each image type.
#include "image/color.h"
#include "image/sample.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// Coordinates or a gradient with four lanes, of which those past the first `count` are 0.
#define STAMP(type) \
  INTERNAL EXPORT type##4 pad(type x, int count) { return (type##4)(count > 0 ? x : 0, 0, 0, 0); } \
  INTERNAL EXPORT type##4 pad(type##2 x, int count) { \
    return (type##4)(x.x, count > 1 ? x.y : 0, 0, 0); \
  } \
  INTERNAL EXPORT type##4 pad(type##4 x, int count) { return (int4)(0, 1, 2, 3) < count ? x : 0; }
STAMP(int)
STAMP(float)
#undef STAMP

// The layer of a 1D array moves to the third lane.
INTERNAL int4 place_of(int4 at, int dimensions, int sample) {
  return (int4)(dimensions == 1 ? at.xzy : at.xyz, sample);
}

// The coordinate after the axes picks the layer. It is 0 where there are no layers.
INTERNAL uint4 sample_at(descriptor image, enum color color, ulong sampler, int dimensions,
                         bool is_array, float4 at, float lod) {
  int layer = is_array ? nearest_layer(at[dimensions], layer_count(image)) : 0;
  return sample_image(image, color, sampler, dimensions, at, layer, lod);
}

// Integer coordinates are never normalised or filtered. As floats they are exact inside any image,
// and stay outside if they were.
INTERNAL ulong for_indices(ulong sampler) { return addressing(sampler) | CLK_FILTER_NEAREST; }

#define IMAGE image1d_t
#define DIMENSIONS 1
#include "image/shape.inc"

#define IMAGE image1d_array_t
#define DIMENSIONS 1
#define IS_ARRAY 1
#include "image/shape.inc"

#define IMAGE image1d_buffer_t
#define DIMENSIONS 1
#define IS_BUFFER 1
#include "image/shape.inc"

#define IMAGE image3d_t
#define DIMENSIONS 3
#include "image/shape.inc"

#define IMAGE image2d_t
#define DIMENSIONS 2
#include "image/shape.inc"

#define IMAGE image2d_array_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#include "image/shape.inc"

#define IMAGE image2d_depth_t
#define DIMENSIONS 2
#define IS_DEPTH 1
#include "image/shape.inc"

#define IMAGE image2d_array_depth_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#define IS_DEPTH 1
#include "image/shape.inc"

#define IMAGE image2d_msaa_t
#define DIMENSIONS 2
#define IS_MULTISAMPLE 1
#include "image/shape.inc"

#define IMAGE image2d_array_msaa_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#define IS_MULTISAMPLE 1
#include "image/shape.inc"

#define IMAGE image2d_msaa_depth_t
#define DIMENSIONS 2
#define IS_MULTISAMPLE 1
#define IS_DEPTH 1
#include "image/shape.inc"

#define IMAGE image2d_array_msaa_depth_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#define IS_MULTISAMPLE 1
#define IS_DEPTH 1
#include "image/shape.inc"
