// Reads and writes of a pixel that lies inside the image.
//
// The specification leaves a colour type that does not suit the channel type undefined. Here such a
// read gives zeros and such a write does nothing.
#pragma once

#include "image/memory.h"

INTERNAL uint4 read_as(uint order, uint type, descriptor image, enum color color, int4 coord,
                       int level) {
  if (color != color_of(type))
    return 0;
  uint4 channels = decode(order, type, load_pixel(image, pixel_size(order, type), coord, level));
  return channels_to_color(order, channels, one_bits(color));
}

INTERNAL void write_as(uint order, uint type, descriptor image, enum color color, int4 coord,
                       int level, uint4 value) {
  if (color != color_of(type))
    return;
  uint size = pixel_size(order, type);
  uint4 raw = encode(order, type, color_to_channels(order, value));
  if (order == CLK_DEPTH_STENCIL)
    raw ^= (raw ^ load_pixel(image, size, coord, level)) & stencil_mask(type);
  store_pixel(image, size, coord, level, raw);
}

// by_format_read and by_format_write handle every format, so they are large. The compiler
// recognises their prefix, and forces them inline only in a program whose format may be a constant.
static uint4 by_format_read(descriptor image, enum color color, int4 coord, int level) {
  return read_as(channel_order(image), channel_type(image), image, color, coord, level);
}

static void by_format_write(descriptor image, enum color color, int4 coord, int level,
                            uint4 value) {
  write_as(channel_order(image), channel_type(image), image, color, coord, level, value);
}

#ifdef GPU
// A target with image instructions replaces these two definitions.
#define read_inside by_format_read
#define write_inside by_format_write
#else
// On a CPU the commonest format takes no call.
INTERNAL bool is_rgba8(descriptor image, enum color color) {
  return color == COLOR_float && channel_order(image) == CLK_RGBA &&
         channel_type(image) == CLK_UNORM_INT8 && sample_count(image) == 1;
}

INTERNAL uint4 read_inside(descriptor image, enum color color, int4 coord, int level) {
  if (is_rgba8(image, color))
    return read_as(CLK_RGBA, CLK_UNORM_INT8, image, color, coord, level);
  return by_format_read(image, color, coord, level);
}

INTERNAL void write_inside(descriptor image, enum color color, int4 coord, int level, uint4 value) {
  if (is_rgba8(image, color))
    write_as(CLK_RGBA, CLK_UNORM_INT8, image, color, coord, level, value);
  else
    by_format_write(image, color, coord, level, value);
}
#endif
