// Reads and writes of a pixel that lies inside the image.
//
// The specification leaves a colour type that does not suit the channel type undefined. Here such a
// read gives zeros and such a write does nothing.
#pragma once

#include "image/memory.h"

// by_format_read and by_format_write handle every format, so they are large. The compiler
// recognises their prefix, and forces them inline only in a program whose format may be a constant.
static uint4 by_format_read(descriptor image, enum color color, int4 coord, int level) {
  uint order = channel_order(image), type = channel_type(image);
  if (color != color_of(type))
    return 0;
  uint4 channels = decode(order, type, load_pixel(image, coord, level));
  return channels_to_color(order, channels, one_bits(color));
}

static void by_format_write(descriptor image, enum color color, int4 coord, int level,
                            uint4 value) {
  uint order = channel_order(image), type = channel_type(image);
  if (color != color_of(type))
    return;
  uint4 raw = encode(order, type, color_to_channels(order, value));
  if (order == CLK_DEPTH_STENCIL)
    raw ^= (raw ^ load_pixel(image, coord, level)) & stencil_mask(type);
  store_pixel(image, coord, level, raw);
}

// A target with image instructions replaces these two definitions.
#define read_inside by_format_read
#define write_inside by_format_write
