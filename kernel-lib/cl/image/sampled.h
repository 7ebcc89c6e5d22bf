// The three kinds of read with a sampler: `sample_at`, `gather_channel` and `sample_cube`. A target
// with instructions for them replaces this file.
#pragma once

#include "image/sample.h"

// How a read selects its mip level: not at all, by an explicit level of detail, or by gradients.
typedef struct {
  enum { NO_LOD, BY_LOD, BY_GRADIENTS } by;
  float lod;
  float4 dx, dy;
} lod_request;

#define FIRST_LEVEL ((lod_request){.by = NO_LOD})
INTERNAL lod_request at_lod(float lod) { return (lod_request){.by = BY_LOD, .lod = lod}; }
INTERNAL lod_request by_gradients(float4 dx, float4 dy) {
  return (lod_request){BY_GRADIENTS, 0, dx, dy};
}

INTERNAL float lod_of(descriptor image, ulong sampler, lod_request request) {
  if (request.by == BY_GRADIENTS)
    request.lod = lod_of_gradients(image, sampler, request.dx, request.dy);
  return request.by == NO_LOD ? 0 : clamp_lod(image, sampler, request.lod);
}

// Samples an image. In an array, the coordinate after the last axis selects the layer.
INTERNAL uint4 sample_at(descriptor image, enum color color, ulong sampler, int dimensions,
                         bool is_array, float4 at, lod_request request) {
  int layer = is_array ? nearest_layer(at[dimensions], layer_count(image)) : 0;
  return sample_image(image, color, sampler, dimensions, at, layer,
                      lod_of(image, sampler, request));
}

// Returns one channel of each of the four pixels that a linear filter would read.
static float4 gather_channel(descriptor image, ulong sampler, float2 at, int channel) {
  view v = {image, COLOR_float, sampler, 2, 0, 0};
  footprint f = linear_footprint(v, (float4)(at, 0, 0));
  return (float4)(read_corner(v, f, 0, 1, 0)[channel], read_corner(v, f, 1, 1, 0)[channel],
                  read_corner(v, f, 1, 0, 0)[channel], read_corner(v, f, 0, 0, 0)[channel]);
}

enum { FACES = 6 };

INTERNAL int cube_count(descriptor image) { return (int)((uint)layer_count(image) / FACES); }

// The sampler for a cube's face, with normalised coordinates that clamp to the edge.
INTERNAL ulong cube_face_sampler(ulong sampler) {
  return (sampler & ~(ulong)ADDRESS_BITS) | CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE;
}

// Samples a cube map in the direction d. The component of largest magnitude selects the face, and a
// tie prefers z to y to x. The other two, divided by that magnitude, run from -1 to 1 across the
// face. A filter does not cross the face's edges.
INTERNAL uint4 sample_cube(descriptor image, ulong sampler, bool is_array, float4 d,
                           lod_request request) {
  float4 a = fabs(d);
  bool is_z = (a.z >= a.x) & (a.z >= a.y), is_y = a.y >= a.x;
  float major = is_z ? d.z : is_y ? d.y : d.x;
  float sign = major < 0 ? -1.0f : 1.0f;
  float2 across = is_z   ? (float2)(sign * d.x, -d.y)
                  : is_y ? (float2)(d.x, sign * d.z)
                         : (float2)(-sign * d.z, -d.y);
  float4 at = (float4)(0.5f * (across / (sign * major)) + 0.5f, 0, 0);

  int cube = is_array ? nearest_layer(d.w, cube_count(image)) : 0;
  int face = (is_z ? 4 : is_y ? 2 : 0) + (major < 0);
  int layer = clamp_index(FACES * cube + face, layer_count(image)).x;
  return sample_image(image, COLOR_float, cube_face_sampler(sampler), 2, at, layer,
                      lod_of(image, sampler, request));
}
