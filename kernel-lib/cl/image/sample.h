// Reads with a sampler: the filters within a level and between levels.
#pragma once

#include "image/address.h"

#if defined(__NVPTX__) || defined(__AMDGCN__)
// A program overrides this function to filter in software, which gives the same bits as a CPU.
__attribute__((weak)) int __clforge_filters_in_software(void) { return 0; }

INTERNAL bool may_use_hardware(ulong sampler) {
  return !(sampler & MAY_CHANGE) && !__clforge_filters_in_software();
}
#endif

INTERNAL float4 blend(float4 a, float4 b, float weight) { return (1 - weight) * a + weight * b; }

INTERNAL float4 filter_row(view v, footprint f, int j, int k) {
  return blend(read_corner(v, f, 0, j, k), read_corner(v, f, 1, j, k), f.fraction.x);
}

INTERNAL float4 filter_slice(view v, footprint f, int k) {
  float4 first = filter_row(v, f, 0, k);
  return v.dimensions > 1 ? blend(first, filter_row(v, f, 1, k), f.fraction.y) : first;
}

INTERNAL float4 filter_level(view v, footprint f) {
  float4 first = filter_slice(v, f, 0);
  return v.dimensions > 2 ? blend(first, filter_slice(v, f, 1), f.fraction.z) : first;
}

INTERNAL uint4 linear_read(view v, float4 coordinates) {
#ifdef __NVPTX__
  // The texture unit clamps to the edge. That is right for every addressing mode, unless a tap is
  // the border colour or wraps around.
  ulong texture = level_of(v.image, v.level).texture;
  float4 size = CAST(float4, extent(v.image, v.level));
  float4 u = (int4)(0, 1, 2, 3) < v.dimensions ? unnormalize(v, coordinates) : 0.5f;
  float4 inside = clamp_real(u, 0.5f, size - 0.5f);
  bool clamps =
      addressing(v.sampler) != CLK_ADDRESS_CLAMP && addressing(v.sampler) != CLK_ADDRESS_REPEAT;
  if (texture != 0 && may_use_hardware(v.sampler) && (clamps || !some_lane(inside != u))) {
    float4 channels =
        __clg_filter(texture, is_volume(v.image), inside.x, inside.y, inside.z, v.layer);
    return channels_to_color(channel_order(v.image), bits(channels), one_bits(v.color));
  }
#endif
  return bits(filter_level(v, linear_footprint(v, coordinates)));
}

// Performs every read with a sampler, except a gather. The layer and the level of detail must lie
// within the image. A linear mip filter runs the loop twice, and blends the two levels. Integer
// colours are never filtered.
static uint4 sample_image(descriptor image, enum color color, ulong sampler, int dimensions,
                          float4 coordinates, int layer, float lod) {
  bool is_linear = color == COLOR_float && (sampler & CLK_FILTER_LINEAR);
  bool blends_levels = color == COLOR_float && (sampler & CLFORGE_MIP_FILTER_LINEAR);
  float integral = blends_levels ? (float)(int)lod : round_to_integral(_rte, lod).x;
  view v = {image, color, sampler, dimensions, layer, (int)integral};
  uint4 first = 0;
  for (bool is_second = false;; is_second = true, v.level++) {
    uint4 value = is_linear ? linear_read(v, coordinates) : texel(v, nearest_tap(v, coordinates));
    if (is_second)
      return bits(blend(from_bits(first), from_bits(value), lod - integral));
    if (!blends_levels || lod == integral)
      return value;
    first = value;
  }
}

// Clamps a level of detail to the sampler's limits, and then to the image's. NaN gives the lower
// limit.
INTERNAL float clamp_lod(descriptor image, ulong sampler, float lod) {
  float4 asked = clamp_to_range(lod, min_lod(sampler), max_lod(sampler));
  return select_min(asked, (float)(level_count(image) - 1)).x;
}

// Returns the level of detail for two gradients: log2 of the longer one's length in pixels of level
// 0, or 0 if that is negative. Lanes beyond the image's axes must be 0.
INTERNAL float lod_of_gradients(descriptor image, ulong sampler, float4 dx, float4 dy) {
  float4 size = sampler & CLK_NORMALIZED_COORDS_TRUE ? CAST(float4, dimensions_of(image)) : 1.0f;
  float4 x = dx * size * (dx * size), y = dy * size * (dy * size);
  uint square = bits(clamp_real(select_max(x.x + x.y + x.z, y.x + y.y + y.z), 1.0f, 0x1p64f)).x;
  // The squared length is m 2^e with 1 <= m < 2. For s = (m - 1) / (m + 1), log2 m = s
  // LOD_LOG(s^2).
  int e = (int)(square >> MANTISSA_BITS) - EXPONENT_BIAS;
  float m = AS(float, (square & MANTISSA_MASK) | AS(uint, 1.0f));
  float s = (m - 1) / (m + 1), sum = 0;
#pragma unroll
  for (int i = LENGTH(LOD_LOG) - 1; i >= 0; i--)
    sum = sum * (s * s) + LOD_LOG[i];
  return 0.5f * ((float)e + s * sum);
}
