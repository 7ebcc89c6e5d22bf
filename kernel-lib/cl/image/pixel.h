// Loads and stores of one RGBA pixel that lies inside its image. WIDTH is 4 and ELEMENT is float.
//
// The specification leaves a colour type that does not suit the channel type undefined. Here such a
// load gives zeros and such a store does nothing, so neither strays outside the pixel.
#pragma once

#include "clforge.h"
#include "primitive/channel.h"

typedef const global struct clforge_image *descriptor;

#define DESCRIPTOR(image) AS(descriptor, image)

// The pixel (x, y), as a `type`. Rows need no more than the alignment of a byte.
#define PIXEL(type) \
  (((global struct __attribute__((packed)) { type value; } *)(image->pixels + \
                                                              y * image->row_pitch))[x] \
       .value)

INTERNAL float4 load_float(descriptor image, uint x, uint y) {
  switch (image->channel_type) {
  case CLK_UNORM_INT8:
    return PRIMITIVE(unpack_unorm8)(PIXEL(uchar4));
  case CLK_FLOAT:
    return PIXEL(float4);
  default:
    return 0;
  }
}

INTERNAL int4 load_int(descriptor image, uint x, uint y) {
  switch (image->channel_type) {
  case CLK_SIGNED_INT8:
    return CAST(int4, PIXEL(char4));
  case CLK_SIGNED_INT16:
    return CAST(int4, PIXEL(short4));
  case CLK_SIGNED_INT32:
    return PIXEL(int4);
  default:
    return 0;
  }
}

INTERNAL uint4 load_uint(descriptor image, uint x, uint y) {
  switch (image->channel_type) {
  case CLK_UNSIGNED_INT8:
    return CAST(uint4, PIXEL(uchar4));
  case CLK_UNSIGNED_INT16:
    return CAST(uint4, PIXEL(ushort4));
  case CLK_UNSIGNED_INT32:
    return PIXEL(uint4);
  default:
    return 0;
  }
}

INTERNAL void store_float(descriptor image, uint x, uint y, float4 color) {
  if (image->channel_type == CLK_UNORM_INT8)
    PIXEL(uchar4) = PRIMITIVE(pack_unorm8)(color);
  else if (image->channel_type == CLK_FLOAT)
    PIXEL(float4) = color;
}

INTERNAL void store_int(descriptor image, uint x, uint y, int4 color) {
  if (image->channel_type == CLK_SIGNED_INT8)
    PIXEL(char4) = CAST(char4, clamp_int(color, SCHAR_MIN, SCHAR_MAX));
  else if (image->channel_type == CLK_SIGNED_INT16)
    PIXEL(short4) = CAST(short4, clamp_int(color, SHRT_MIN, SHRT_MAX));
  else if (image->channel_type == CLK_SIGNED_INT32)
    PIXEL(int4) = color;
}

INTERNAL void store_uint(descriptor image, uint x, uint y, uint4 color) {
  if (image->channel_type == CLK_UNSIGNED_INT8)
    PIXEL(uchar4) = CAST(uchar4, __builtin_elementwise_min(color, (uint4)UCHAR_MAX));
  else if (image->channel_type == CLK_UNSIGNED_INT16)
    PIXEL(ushort4) = CAST(ushort4, __builtin_elementwise_min(color, (uint4)USHRT_MAX));
  else if (image->channel_type == CLK_UNSIGNED_INT32)
    PIXEL(uint4) = color;
}
