// Reads and writes of one pixel, with no sampler. A colour travels as its bits.
//
// The specification leaves a colour type that does not suit the channel type undefined. Here such a
// read gives zeros and such a write does nothing.
#pragma once

#include "image/memory.h"

// These two serve every format, so they are large. The compiler knows them by their prefix, and
// forces them inline only in a program that may fix the format.
static uint4 by_format_read(descriptor image, enum color color, int4 place, int level) {
  uint order = channel_order(image), type = channel_type(image);
  if (color != color_of(type))
    return 0;
  uint4 channels = decode(order, type, load_pixel(image, place, level));
  return channels_to_color(order, channels, one_of(color));
}

static void by_format_write(descriptor image, enum color color, int4 place, int level,
                            uint4 value) {
  uint order = channel_order(image), type = channel_type(image);
  if (color != color_of(type))
    return;
  uint4 raw = encode(order, type, color_to_channels(order, value));
  if (order == CLK_DEPTH_STENCIL)
    raw ^= (raw ^ load_pixel(image, place, level)) & stencil_mask(type);
  store_pixel(image, place, level, raw);
}

// The nearest of the indices from 0 to `count` - 1.
INTERNAL int4 confine(int4 index, int4 count) {
  return __builtin_elementwise_min(__builtin_elementwise_max(index, (int4)0), count - 1);
}

// A read outside the image takes the nearest pixel inside.
INTERNAL uint4 read_pixel(descriptor image, enum color color, int4 place, int level) {
  if (level != 0)
    level = confine(level, level_count(image)).x;
  return by_format_read(image, color, confine(place, extent(image, level)), level);
}

// A write outside the image is dropped.
INTERNAL void write_pixel(descriptor image, enum color color, int4 place, int level, uint4 value) {
  if ((level == 0 || (uint)level < (uint)level_count(image)) &&
      !some_lane(AS(uint4, place) >= AS(uint4, extent(image, level))))
    by_format_write(image, color, place, level, value);
}
