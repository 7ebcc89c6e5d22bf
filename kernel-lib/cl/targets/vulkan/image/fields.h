// The accessors of a typed buffer's descriptor, which is its record in the launch's argument block.
#pragma once

#include "base/real.h"
#include "clforge.h"

typedef const global struct {
  uint offset, width, channel_order, channel_type;
} *descriptor;

EXPORT descriptor __clg_descriptor(read_only image1d_buffer_t image);
EXPORT descriptor __clg_descriptor(write_only image1d_buffer_t image);
EXPORT descriptor __clg_descriptor(read_write image1d_buffer_t image);

#define DESCRIPTOR __clg_descriptor
#define DESCRIPTOR_FOR(color, image) DESCRIPTOR(image)

INTERNAL uint channel_order(descriptor image) { return image->channel_order; }
INTERNAL uint channel_type(descriptor image) { return image->channel_type; }
INTERNAL int4 dimensions_of(descriptor image) { return (int4)((int)image->width, 1, 1, 0); }

#define level_count(image) ((void)(image), 1)
#define layer_count level_count
#define sample_count level_count
