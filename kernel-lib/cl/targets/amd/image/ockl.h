// The bodies of AMD's __ockl_image functions on a GPU without image instructions. A colour has the
// type of the image's channels, whatever type the function's name says.
#pragma once

#include "image/coordinates.h"
#include "image/ockl_image.h"

#define OPEN(image, geometry, color) ((descriptor)(ulong)(image))

INTERNAL int4 coord_in(ockl_image s, int4 at) {
  return coord_of(pad(at, s.axes + s.has_layers), s.axes, 0);
}

INTERNAL uint4 ockl_load(ockl_image s, int4 at, int level) {
  return read_pixel(s.image, color_of(channel_type(s.image)), coord_in(s, at), level);
}

INTERNAL void ockl_store(ockl_image s, int4 at, int level, uint4 value) {
  write_pixel(s.image, color_of(channel_type(s.image)), coord_in(s, at), level, value);
}

INTERNAL uint4 ockl_sample(ockl_image s, constant uint *sampler, float4 at, lod_request request) {
  return sample_at(s.image, color_of(channel_type(s.image)), (ulong)sampler, s.axes, s.is_array, at,
                   request);
}

INTERNAL uint4 ockl_sample_cube(ockl_image s, constant uint *sampler, float4 direction,
                                lod_request request) {
  return sample_cube(s.image, (ulong)sampler, s.is_array, direction, request);
}

INTERNAL float4 ockl_gather(descriptor image, constant uint *sampler, float2 at, int channel) {
  return gather_channel(image, (ulong)sampler, at, channel);
}
