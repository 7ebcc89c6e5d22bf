// Reads and writes of one pixel without a sampler, with bounds checks. A colour is passed as its
// bits.
#pragma once

#include "image/access.h"

// Clamps each index to the range from 0 to `count` - 1.
INTERNAL int4 clamp_index(int4 index, int4 count) {
  return __builtin_elementwise_min(__builtin_elementwise_max(index, (int4)0), count - 1);
}

// A read outside the image takes the nearest pixel inside.
INTERNAL uint4 read_pixel(descriptor image, enum color color, int4 coord, int level) {
  if (level != 0)
    level = clamp_index(level, level_count(image)).x;
  return read_inside(image, color, clamp_index(coord, extent(image, level)), level);
}

// A write outside the image is dropped.
INTERNAL void write_pixel(descriptor image, enum color color, int4 coord, int level, uint4 value) {
  if ((level == 0 || (uint)level < (uint)level_count(image)) &&
      !some_lane(AS(uint4, coord) >= AS(uint4, extent(image, level))))
    write_inside(image, color, coord, level, value);
}
