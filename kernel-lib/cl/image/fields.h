// The accessors of an image's descriptor. No other file knows its layout, so a target with another
// layout replaces this file.
#pragma once

#include "base/real.h"
#include "clforge.h"

typedef const global struct clforge_image *descriptor;

#define DESCRIPTOR(image) AS(descriptor, image)
// The descriptor for an access with this colour type, which some targets need to know.
#define DESCRIPTOR_FOR(color, image) DESCRIPTOR(image)
#define CUBES_FOR DESCRIPTOR_FOR
#define SAMPLER_BITS(sampler) AS(ulong, sampler)

INTERNAL uint channel_order(descriptor image) { return image->channel_order; }
INTERNAL uint channel_type(descriptor image) { return image->channel_type; }
INTERNAL int level_count(descriptor image) { return (int)image->level_count; }
INTERNAL int layer_count(descriptor image) { return (int)image->layers; }
INTERNAL int sample_count(descriptor image) { return (int)image->samples; }
INTERNAL bool is_volume(descriptor image) { return image->depth > 1; }

// The width, the height and the depth of the first level, and 0.
INTERNAL int4 dimensions_of(descriptor image) {
  return AS(int4, (uint4)(image->width, image->height, image->depth, 0));
}

INTERNAL struct clforge_image_level level_of(descriptor image, int level) {
  return ((const global struct clforge_image_level *)image->levels)[level];
}
