// Maps coordinates to pixels, following "Image Addressing and Filtering" in the specification. The
// first three lanes of a coordinate vector are the axes.
#pragma once

#include "image/pixel.h"

// One mip level of one layer of an image, with the sampler that reads it.
typedef struct {
  descriptor image;
  enum color color;
  ulong sampler;
  int dimensions;
  int layer;
  int level;
} view;

// One pixel that a sampled read fetches.
typedef struct {
  int4 coord;  // Always inside the image, whatever the coordinates were.
  int4 border; // True for an axis along which the border colour takes the pixel's place.
} tap;

// The two taps of a linear filter along each axis, and the weight of the second.
typedef struct {
  tap low, high;
  float4 fraction;
} footprint;

// Clamps x to [low, high]. NaN gives `low`. NaN is tested on the bits first, as LLVM turns a plain
// clamp into AArch64's fmaxnm, which lets a signalling NaN through.
INTERNAL float4 clamp_to_range(float4 x, float4 low, float4 high) {
  return clamp_real((bits(x) << 1) > (bits(INFINITY) << 1) ? low : x, low, high);
}

// Converts coordinates to pixels, after applying a repeating addressing mode. The result is clamped
// so that it converts to int. NaN, and whatever lies far outside the image, still lie outside it.
INTERNAL float4 unnormalize(view v, float4 s) {
  if (v.sampler & CLK_NORMALIZED_COORDS_TRUE) {
    if (addressing(v.sampler) == CLK_ADDRESS_REPEAT)
      s -= round_to_integral(_rtn, s);
    else if (addressing(v.sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
      s = fabs(s - 2 * round_to_integral(_rte, 0.5f * s));
    s *= CAST(float4, extent(v.image, v.level));
  }
  return clamp_to_range(s, -1.0f, 0x1p23f);
}

// Applies the addressing mode to a pixel's indices.
INTERNAL tap address(view v, int4 index) {
  int4 size = extent(v.image, v.level), is_axis = (int4)(0, 1, 2, 3) < v.dimensions;
  if (addressing(v.sampler) == CLK_ADDRESS_REPEAT)
    index = index < 0 ? index + size : index >= size ? index - size : index;
  int4 inside = clamp_index(index, size);
  int4 border = addressing(v.sampler) == CLK_ADDRESS_CLAMP ? inside != index : (int4)0;
  return (tap){is_axis ? inside : (int4)(0, 0, v.layer, 0), is_axis & border};
}

INTERNAL tap nearest_tap(view v, float4 coordinates) {
  return address(v, CAST(int4, round_to_integral(_rtn, unnormalize(v, coordinates))));
}

INTERNAL footprint linear_footprint(view v, float4 coordinates) {
  float4 u = unnormalize(v, coordinates) - 0.5f;
  float4 integral = round_to_integral(_rtn, u);
  return (footprint){address(v, CAST(int4, integral)), address(v, CAST(int4, integral) + 1),
                     u - integral};
}

INTERNAL uint4 texel(view v, tap at) {
  uint4 inside = read_inside(v.image, v.color, at.coord, v.level);
  uint alpha = has_opaque_border(channel_order(v.image)) ? one_bits(v.color) : 0;
  return some_lane(at.border) ? (uint4)(0, 0, 0, alpha) : inside;
}

// Reads one corner of a footprint. Each of i, j and k is 0 for the low tap of its axis, and 1 for
// the high one.
INTERNAL float4 read_corner(view v, footprint f, int i, int j, int k) {
  int4 is_high = (int4)(i, j, k, 0) != 0;
  tap at = {is_high ? f.high.coord : f.low.coord, is_high ? f.high.border : f.low.border};
  return from_bits(texel(v, at));
}

// The layer that an array coordinate selects: clamp(rint(w), 0, count - 1). NaN gives 0.
INTERNAL int nearest_layer(float w, int count) {
  return (int)round_to_integral(_rte, clamp_to_range(w, 0, (float)(count - 1))).x;
}
