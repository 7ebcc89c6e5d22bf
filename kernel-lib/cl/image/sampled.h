// The three kinds of read with a sampler. A target with instructions for them has its own.
#pragma once

#include "image/sample.h"

// How a read names its mip levels.
typedef struct {
  enum { BY_NOTHING, BY_LOD, BY_GRADIENTS } by;
  float lod;
  float4 dx, dy;
} levels;

#define FIRST_LEVEL ((levels){.by = BY_NOTHING})
INTERNAL levels at_lod(float lod) { return (levels){.by = BY_LOD, .lod = lod}; }
INTERNAL levels by_gradients(float4 dx, float4 dy) { return (levels){BY_GRADIENTS, 0, dx, dy}; }

INTERNAL float lod_of(descriptor image, ulong sampler, levels wanted) {
  if (wanted.by == BY_GRADIENTS)
    wanted.lod = lod_of_gradients(image, sampler, wanted.dx, wanted.dy);
  return wanted.by == BY_NOTHING ? 0 : limit_lod(image, sampler, wanted.lod);
}

// The coordinate after the axes picks the layer. It is 0 where there are no layers.
INTERNAL uint4 sample_at(descriptor image, enum color color, ulong sampler, int dimensions,
                         bool is_array, float4 at, levels wanted) {
  int layer = is_array ? nearest_layer(at[dimensions], layer_count(image)) : 0;
  return sample_image(image, color, sampler, dimensions, at, layer, lod_of(image, sampler, wanted));
}

static float4 gather_channel(descriptor image, ulong sampler, float2 at, int channel) {
  view v = {image, COLOR_float, sampler, 2, 0, 0};
  footprint f = around(v, (float4)(at, 0, 0));
  return (float4)(corner(v, f, 0, 1, 0)[channel], corner(v, f, 1, 1, 0)[channel],
                  corner(v, f, 1, 0, 0)[channel], corner(v, f, 0, 0, 0)[channel]);
}

enum { FACES = 6 };

INTERNAL int cube_count(descriptor image) { return (int)((uint)layer_count(image) / FACES); }

INTERNAL ulong for_faces(ulong sampler) {
  return (sampler & ~(ulong)ADDRESS_BITS) | CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE;
}

// The longest component of the direction picks the face, z before y before x. The other two, over
// its length, run from -1 to 1 across that face. A filter stops at the face's edges.
INTERNAL uint4 sample_cube(descriptor image, ulong sampler, bool is_array, float4 d,
                           levels wanted) {
  float4 a = magnitude(d);
  bool is_z = (a.z >= a.x) & (a.z >= a.y), is_y = a.y >= a.x;
  float major = is_z ? d.z : is_y ? d.y : d.x;
  float sign = major < 0 ? -1.0f : 1.0f;
  float2 across = is_z   ? (float2)(sign * d.x, -d.y)
                  : is_y ? (float2)(d.x, sign * d.z)
                         : (float2)(-sign * d.z, -d.y);
  float4 at = (float4)(0.5f * (across / (sign * major)) + 0.5f, 0, 0);

  int cube = is_array ? nearest_layer(d.w, cube_count(image)) : 0;
  int face = (is_z ? 4 : is_y ? 2 : 0) + (major < 0);
  int layer = confine(FACES * cube + face, layer_count(image)).x;
  return sample_image(image, COLOR_float, for_faces(sampler), 2, at, layer,
                      lod_of(image, sampler, wanted));
}
