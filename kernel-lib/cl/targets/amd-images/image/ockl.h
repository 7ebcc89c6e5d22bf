// The bodies of AMD's __ockl_image functions on a GPU with image instructions. Each is one
// instruction, and needs a hardware descriptor.
#pragma once

#include "image/ockl_image.h"

#define OPEN(image, geometry, color) ((descriptor){image, GEOMETRY_##geometry, LANES_##color})

INTERNAL uint4 ockl_load(ockl_image s, int4 at, int level) { return load(s.image, at, level); }

INTERNAL void ockl_store(ockl_image s, int4 at, int level, uint4 value) {
  store(s.image, resource(s.image), at, level, value);
}

INTERNAL uint4 sample_instruction(descriptor image, uint4 sampler, float4 at, lod_request request) {
  return request.by == NO_LOD   ? sample(image, sampler, at, 0, 0, 0)
         : request.by == BY_LOD ? sample_lod(image, sampler, at, request.lod, 0, 0)
                                : sample_gradients(image, sampler, at, 0, request.dx, request.dy);
}

// The hardware rounds a coordinate before it picks the nearest pixel. Where the level is known, the
// coordinate first moves to that pixel's centre.
INTERNAL uint4 ockl_sample(ockl_image s, constant uint *sampler, float4 at, lod_request request) {
  uint4 words = *(constant uint4 *)sampler;
  if (request.by == NO_LOD && !filters_linearly(words)) {
    float4 size = words.x & UNNORMALIZED ? 1.0f : CAST(float4, native_dimensions(s.image));
    at = (int4)(0, 1, 2, 3) < s.axes ? (round_to_integral(_rtn, at * size) + 0.5f) / size : at;
  }
  if (s.is_array)
    at[s.axes] = round_to_integral(_rte, at)[s.axes];
  return sample_instruction(s.image, words, at, request);
}

INTERNAL uint4 ockl_sample_cube(ockl_image s, constant uint *sampler, float4 direction,
                                lod_request request) {
  float cube = s.is_array ? round_to_integral(_rte, direction).w : 0;
  return sample_instruction(s.image, *(constant uint4 *)sampler, on_face(direction, cube), request);
}

INTERNAL float4 ockl_gather(descriptor image, constant uint *sampler, float2 at, int channel) {
  return gather(image, *(constant uint4 *)sampler, at, channel);
}
