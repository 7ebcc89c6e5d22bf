// Reads and writes of a pixel that lies inside the image. They use the image instructions if the
// image has a hardware descriptor.
#pragma once

#include "common/image/access.h"
#include "image/instructions.h"

#undef read_inside
#undef write_inside

// The layer of a 1D array is the hardware's second coordinate.
INTERNAL int4 index_of(descriptor image, int4 coord) {
  return image.geometry == GEOMETRY_1darray ? coord.xzyw : coord;
}

INTERNAL uint4 read_inside(descriptor image, enum color color, int4 coord, int level) {
  if (!is_native(image))
    return by_format_read(image, color, coord, level);
  return color == color_of(channel_type(image)) ? load(image, index_of(image, coord), level) : 0;
}

// The hardware cannot store sRGB. So the colour is encoded here, and stored through a copy of the
// image descriptor (T#) whose format field says four unsigned bytes.
static void write_srgb(descriptor image, int4 at, int level, uint4 value) {
  uint first = GENERATION < 12 ? 20 : 17, mask = GENERATION < 10   ? 0x3ff
                                                 : GENERATION < 11 ? 0x1ff
                                                                   : 0xff;
  uint bytes = GENERATION < 10 ? 10 | 4 << 6 : GENERATION < 11 ? 60 : 46;
  uint8 words = resource(image);
  words.s1 = (words.s1 & ~(mask << first)) | bytes << first;
  image.lanes = LANES_uint4;
  store(image, words, at, level,
        CAST(uint4, AS(uchar4, encode(CLK_sRGBA, CLK_UNORM_INT8, value).x)));
}

INTERNAL void write_inside(descriptor image, enum color color, int4 coord, int level, uint4 value) {
  if (!is_native(image))
    by_format_write(image, color, coord, level, value);
  else if (color != color_of(channel_type(image)))
    return;
  else if (color == COLOR_float && image.lanes != LANES_depth &&
           image.geometry != GEOMETRY_buffer && is_srgb(channel_order(image)))
    write_srgb(image, index_of(image, coord), level, value);
  else
    store(image, resource(image), index_of(image, coord), level, value);
}
