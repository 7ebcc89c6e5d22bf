// Reads with a sampler. The hardware does the linear filters and the gathers. A read of the nearest
// pixel is a plain load, because the hardware rounds coordinates before it picks the pixel, where
// OpenCL is exact.
#pragma once

#include "image/sample.h"

#define sample_at sample_by_loads
#define sample_cube sample_cube_by_loads
#define gather_channel gather_by_loads
#include "common/image/sampled.h"
#undef sample_at
#undef sample_cube
#undef gather_channel

// Whether the hardware can do this read. It has no mip levels with unnormalised coordinates, and
// might not see the kernel's own writes.
INTERNAL bool can_filter(descriptor image, enum color color, ulong sampler, lod_request request) {
  return color == COLOR_float && sampler & CLK_FILTER_LINEAR && may_use_hardware(sampler) &&
         (request.by == NO_LOD || sampler & CLK_NORMALIZED_COORDS_TRUE) && is_native(image) &&
         color_of(channel_type(image)) == COLOR_float;
}

INTERNAL uint4 filter(descriptor image, ulong sampler, float4 at, lod_request request) {
  uint4 words = sampler_words(sampler);
  if (request.by == NO_LOD)
    return sample(image, words, at, 0, 0, 0);
  if (request.by == BY_GRADIENTS)
    return sample_gradients(image, words, at, 0, request.dx, request.dy);
  float lod = clamp_lod(image, sampler, request.lod);
  if (!(sampler & CLFORGE_MIP_FILTER_LINEAR))
    lod = round_to_integral(_rte, lod).x;
  // Rounding may have taken the level past the sampler's limits, so they are removed from the S#.
  words.y = LOD_MASK << LOD_BITS;
  return sample_lod(image, words, at, lod, 0, 0);
}

INTERNAL uint4 sample_at(descriptor image, enum color color, ulong sampler, int dimensions,
                         bool is_array, float4 at, lod_request request) {
  if (!can_filter(image, color, sampler, request))
    return sample_by_loads(image, color, sampler, dimensions, is_array, at, request);
  if (is_array)
    at[dimensions] = (float)nearest_layer(at[dimensions], layer_count(image));
  return filter(image, sampler, at, request);
}

INTERNAL uint4 sample_cube(descriptor image, ulong sampler, bool is_array, float4 d,
                           lod_request request) {
  if (!can_filter(image, COLOR_float, cube_face_sampler(sampler), request)) {
    // Pixels that are blended must not be rounded to half first.
    image.lanes = LANES_float4;
    return sample_cube_by_loads(image, sampler, is_array, d, request);
  }
  int cube = is_array ? nearest_layer(d.w, cube_count(image)) : 0;
  // The hardware doubles the longest component, which must not overflow.
  d = some_lane(fabs(d.xyzz) >= 0x1p127f) ? 0.5f * d : d;
  return filter(image, cube_face_sampler(sampler), on_face(d, (float)cube), request);
}

// A gather passes the hardware the corner that the four pixels share, so that no rounding of the
// coordinates can select other pixels.
INTERNAL float4 gather_channel(descriptor image, ulong sampler, float2 at, int channel) {
  if (!is_native(image) || color_of(channel_type(image)) != COLOR_float)
    return gather_by_loads(image, sampler, at, channel);
  view v = {image, COLOR_float, sampler, 2, 0, 0};
  float4 corner = round_to_integral(_rtn, unnormalize(v, (float4)(at, 0, 0)) - 0.5f) + 1;
  if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
    sampler = CLK_ADDRESS_CLAMP_TO_EDGE;
  return gather(image, sampler_words(addressing(sampler) | CLK_NORMALIZED_COORDS_TRUE),
                corner.xy / CAST(float2, native_dimensions(image).xy), channel);
}
