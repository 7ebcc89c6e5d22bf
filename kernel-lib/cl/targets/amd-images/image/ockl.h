// What AMD's image functions do: one instruction each, on descriptors that the hardware takes.
#pragma once

#include "image/shaped.h"

#define OPEN(image, geometry, color) ((descriptor){image, GEOMETRY_##geometry, LANES_##color})

INTERNAL uint4 ockl_load(shaped s, int4 at, int level) { return load(s.image, at, level); }

INTERNAL void ockl_store(shaped s, int4 at, int level, uint4 value) {
  store(s.image, resource(s.image), at, level, value);
}

INTERNAL uint4 issue(descriptor image, uint4 sampler, float4 at, levels wanted) {
  return wanted.by == BY_NOTHING ? sample(image, sampler, at, 0, 0, 0)
         : wanted.by == BY_LOD   ? sample_lod(image, sampler, at, wanted.lod, 0, 0)
                                 : sample_gradients(image, sampler, at, 0, wanted.dx, wanted.dy);
}

// The hardware rounds a coordinate before it picks the nearest pixel. Where the level is known, the
// coordinate first moves to that pixel's centre.
INTERNAL uint4 ockl_sample(shaped s, constant uint *sampler, float4 at, levels wanted) {
  uint4 words = *(constant uint4 *)sampler;
  if (wanted.by == BY_NOTHING && !filters_linearly(words)) {
    float4 size = words.x & UNNORMALIZED ? 1.0f : CAST(float4, native_dimensions(s.image));
    at = (int4)(0, 1, 2, 3) < s.axes ? (round_to_whole(_rtn, at * size) + 0.5f) / size : at;
  }
  if (s.is_array)
    at[s.axes] = round_to_whole(_rte, at)[s.axes];
  return issue(s.image, words, at, wanted);
}

INTERNAL uint4 ockl_sample_cube(shaped s, constant uint *sampler, float4 direction, levels wanted) {
  float cube = s.is_array ? round_to_whole(_rte, direction).w : 0;
  return issue(s.image, *(constant uint4 *)sampler, on_face(direction, cube), wanted);
}

INTERNAL float4 ockl_gather(descriptor image, constant uint *sampler, float2 at, int channel) {
  return gather(image, *(constant uint4 *)sampler, at, channel);
}
