// From coordinates to pixels, as "Image Addressing and Filtering" in the specification has it.
//
// The four lanes are the columns i0 and i1 and the rows j0 and j1 of a 2 x 2 square. The nearest
// filter uses i0 and j0 alone.
#pragma once

#include "image/pixel.h"

#define ADDRESS_BITS 0xe

typedef struct {
  int4 index;  // Always inside the image, whatever the coordinates were.
  int4 border; // True where the border colour takes the pixel's place.
} footprint;

INTERNAL int4 extent(descriptor image) { return (int4)((int2)image->width, (int2)image->height); }

INTERNAL footprint address(descriptor image, uint sampler, int4 index) {
  int4 size = extent(image);
  if ((sampler & ADDRESS_BITS) == CLK_ADDRESS_REPEAT)
    index = index < 0 ? index + size : index >= size ? index - size : index;
  int4 inside = __builtin_elementwise_min(__builtin_elementwise_max(index, (int4)0), size - 1);
  return (footprint){inside,
                     (sampler & ADDRESS_BITS) == CLK_ADDRESS_CLAMP ? inside != index : (int4)0};
}

// The coordinates in pixels.
INTERNAL float4 unnormalize(descriptor image, uint sampler, float2 coordinates) {
  float4 s = coordinates.xxyy;
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
    return s;
  if ((sampler & ADDRESS_BITS) == CLK_ADDRESS_REPEAT)
    s -= round_to_whole(_rtn, s);
  else if ((sampler & ADDRESS_BITS) == CLK_ADDRESS_MIRRORED_REPEAT)
    s = magnitude(s - 2 * round_to_whole(_rte, 0.5f * s));
  return s * CAST(float4, extent(image));
}

// A whole number as an index. NaN and whatever is far outside every image stay outside.
INTERNAL int4 to_index(float4 whole) { return CAST(int4, clamp_real(whole, -2.0f, 0x1p30f)); }

INTERNAL footprint nearest(descriptor image, uint sampler, float2 coordinates) {
  float4 u = unnormalize(image, sampler, coordinates);
  return address(image, sampler, to_index(round_to_whole(_rtn, u)));
}
