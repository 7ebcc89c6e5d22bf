// Reads and writes of a pixel that lies inside the image. The hardware converts the format.
#pragma once

#include "image/descriptor.h"
#include "image/type.h"

// Expands `stamp(shape, point, gradient, ...)` for the image's shape. `point` is the lanes of `at`
// that the shape uses, where `at` has its layer in z. `gradient` is the swizzle for a gradient.
#define BY_SHAPE(stamp, ...) \
  (image.axes == 3                     ? stamp(3d, at, xyzw, __VA_ARGS__) \
   : image.axes == 2 && image.is_array ? stamp(2darr, at, xy, __VA_ARGS__) \
   : image.axes == 2                   ? stamp(2d, at.xy, xy, __VA_ARGS__) \
   : image.is_array                    ? stamp(1darr, at.xz, x, __VA_ARGS__) \
                                       : stamp(1d, at.x, x, __VA_ARGS__))

// Reads a colour with the macro `read`, whose argument is the suffix of the builtin: `ui` for
// integers, and nothing for floats. A colour type that does not suit the format gives 0, where the
// hardware would return the bits of the format's own type.
#define IN_COLOR(read) \
  (color != color_of(channel_type(image)) ? (uint4)0 \
   : color == COLOR_float                 ? bits(read()) \
                                          : read(ui))

#define LOAD_FROM(shape, point, gradient, ui) \
  __builtin_IB_OCL_##shape##_ld##ui(image.surface, point, level)
#define LOAD(ui) BY_SHAPE(LOAD_FROM, ui)
#define LOAD_SAMPLE_FROM(shape, point, ui) \
  __builtin_IB_OCL_##shape##_ld2dms##ui(image.surface, point, at.w, \
                                        __builtin_IB_OCL_##shape##_ldmcs(image.surface, point))
#define LOAD_SAMPLE(ui) \
  (image.is_array ? LOAD_SAMPLE_FROM(2darr, at, ui) : LOAD_SAMPLE_FROM(2d, at.xy, ui))

INTERNAL uint4 read_inside(descriptor image, enum color color, int4 at, int level) {
  return image.is_multisample ? IN_COLOR(LOAD_SAMPLE) : IN_COLOR(LOAD);
}

#define STORE_IN(shape, point, gradient, value) \
  __builtin_IB_write_##shape##_ui(image.surface, point, value, level)

INTERNAL void write_inside(descriptor image, enum color color, int4 at, int level, uint4 value) {
  if (color == color_of(channel_type(image)))
    BY_SHAPE(STORE_IN, value);
}
