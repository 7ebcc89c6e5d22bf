// Reads and writes of a pixel that lies inside a typed buffer. Its texels are bytes, and the
// conversions are the library's: Vulkan lacks most formats, and leaves their rounding open.
#pragma once

#include "image/descriptor.h"
#include "image/order.h"
#include "image/type.h"

uint __clg_load_texel(descriptor image, uint index);
// Stores the first lane of `texel`, and ignores the others.
void __clg_store_texel(descriptor image, uint index, uint4 texel);

#define FOR_EACH_BYTE(image, x) \
  uint size = pixel_size(channel_order(image), channel_type(image)); \
  _Pragma("nounroll") for (uint at = 0, first = (image)->offset + (x) * size; at < size; at++)

INTERNAL uint4 read_inside(descriptor image, enum color color, int4 coord,
                           int level __attribute__((unused))) {
  uint order = channel_order(image), type = channel_type(image);
  if (color != color_of(type))
    return 0;
  uint4 raw = 0;
  FOR_EACH_BYTE(image, coord.x) {
    raw[at / 4] |= __clg_load_texel(image, first + at) << at % 4 * 8;
  }
  return channels_to_color(order, decode(order, type, raw), one_bits(color));
}

INTERNAL void write_inside(descriptor image, enum color color, int4 coord,
                           int level __attribute__((unused)), uint4 value) {
  uint order = channel_order(image), type = channel_type(image);
  if (color != color_of(type))
    return;
  uint4 raw = encode(order, type, color_to_channels(order, value));
  FOR_EACH_BYTE(image, coord.x) {
    __clg_store_texel(image, first + at, raw[at / 4] >> at % 4 * 8 & 0xff);
  }
}
