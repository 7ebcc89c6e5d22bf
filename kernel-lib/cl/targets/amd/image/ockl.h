// What AMD's image functions do where there are no image instructions. Their colours have the type
// of the image's channels, whatever their names say.
#pragma once

#include "image/coordinates.h"
#include "image/shaped.h"

#define OPEN(image, geometry, color) ((descriptor)(ulong)(image))

INTERNAL int4 place_in(shaped s, int4 at) {
  return place_of(pad(at, s.axes + s.has_layers), s.axes, 0);
}

INTERNAL uint4 ockl_load(shaped s, int4 at, int level) {
  return read_pixel(s.image, color_of(channel_type(s.image)), place_in(s, at), level);
}

INTERNAL void ockl_store(shaped s, int4 at, int level, uint4 value) {
  write_pixel(s.image, color_of(channel_type(s.image)), place_in(s, at), level, value);
}

INTERNAL uint4 ockl_sample(shaped s, constant uint *sampler, float4 at, levels wanted) {
  return sample_at(s.image, color_of(channel_type(s.image)), (ulong)sampler, s.axes, s.is_array, at,
                   wanted);
}

INTERNAL uint4 ockl_sample_cube(shaped s, constant uint *sampler, float4 direction, levels wanted) {
  return sample_cube(s.image, (ulong)sampler, s.is_array, direction, wanted);
}

INTERNAL float4 ockl_gather(descriptor image, constant uint *sampler, float2 at, int channel) {
  return gather_channel(image, (ulong)sampler, at, channel);
}
