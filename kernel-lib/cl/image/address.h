// From coordinates to pixels, as "Image Addressing and Filtering" in the specification has it. The
// first three lanes are the axes.
#pragma once

#include "image/pixel.h"

// One level of one layer, and how it is sampled.
typedef struct {
  descriptor image;
  enum color color;
  ulong sampler;
  int dimensions;
  int layer;
  int level;
} view;

typedef struct {
  int4 place;  // Always inside the image, whatever the coordinates were.
  int4 border; // True for an axis along which the border colour takes the pixel's place.
} tap;

// The two taps of a linear filter along each axis, and the weight of the second.
typedef struct {
  tap low, high;
  float4 fraction;
} footprint;

// NaN gives `low`. It is tested for apart, as LLVM turns a plain clamp into AArch64's fmaxnm, which
// lets a signalling NaN through.
INTERNAL float4 within(float4 x, float4 low, float4 high) {
  return clamp_real((bits(x) << 1) > (bits(INFINITY) << 1) ? low : x, low, high);
}

// The coordinates in pixels. NaN and whatever is far outside every image stay outside, but come
// near enough to be indices.
INTERNAL float4 unnormalize(view v, float4 s) {
  if (v.sampler & CLK_NORMALIZED_COORDS_TRUE) {
    if (addressing(v.sampler) == CLK_ADDRESS_REPEAT)
      s -= round_to_whole(_rtn, s);
    else if (addressing(v.sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
      s = magnitude(s - 2 * round_to_whole(_rte, 0.5f * s));
    s *= CAST(float4, extent(v.image, v.level));
  }
  return within(s, -1.0f, 0x1p23f);
}

INTERNAL tap address(view v, int4 index) {
  int4 size = extent(v.image, v.level), is_axis = (int4)(0, 1, 2, 3) < v.dimensions;
  if (addressing(v.sampler) == CLK_ADDRESS_REPEAT)
    index = index < 0 ? index + size : index >= size ? index - size : index;
  int4 inside = confine(index, size);
  int4 border = addressing(v.sampler) == CLK_ADDRESS_CLAMP ? inside != index : (int4)0;
  return (tap){is_axis ? inside : (int4)(0, 0, v.layer, 0), is_axis & border};
}

INTERNAL tap nearest(view v, float4 coordinates) {
  return address(v, CAST(int4, round_to_whole(_rtn, unnormalize(v, coordinates))));
}

INTERNAL footprint around(view v, float4 coordinates) {
  float4 u = unnormalize(v, coordinates) - 0.5f;
  float4 whole = round_to_whole(_rtn, u);
  return (footprint){address(v, CAST(int4, whole)), address(v, CAST(int4, whole) + 1), u - whole};
}

INTERNAL uint4 texel(view v, tap at) {
  uint4 inside = read_inside(v.image, v.color, at.place, v.level);
  uint alpha = has_opaque_border(channel_order(v.image)) ? one_of(v.color) : 0;
  return some_lane(at.border) ? (uint4)(0, 0, 0, alpha) : inside;
}

// Each of i, j and k is 0 for the low tap of its axis and 1 for the high one.
INTERNAL float4 corner(view v, footprint f, int i, int j, int k) {
  int4 is_high = (int4)(i, j, k, 0) != 0;
  tap at = {is_high ? f.high.place : f.low.place, is_high ? f.high.border : f.low.border};
  return from_bits(texel(v, at));
}

// clamp(rint(w), 0, count - 1). NaN gives 0.
INTERNAL int nearest_layer(float w, int count) {
  return (int)round_to_whole(_rte, within(w, 0, (float)(count - 1))).x;
}
