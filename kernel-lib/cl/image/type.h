// Channel types: converts between a pixel's bytes and its channels, which are held as the bits of
// floats, ints or uints.
#pragma once

#include "fitted/image.h"
#include "image/order.h"
#include "primitive/channel.h"
#include "primitive/floating.h"

// Clang declares this channel type only for some versions and targets.
#ifndef CLK_UNORM_INT_101010_2
#define CLK_UNORM_INT_101010_2 0x10E0
#endif

// The element type of a colour. Half colours are converted floats.
enum color { COLOR_float, COLOR_int, COLOR_uint };

INTERNAL enum color color_of(uint type) {
  switch (type) {
  case CLK_SIGNED_INT8:
  case CLK_SIGNED_INT16:
  case CLK_SIGNED_INT32:
    return COLOR_int;
  case CLK_UNSIGNED_INT8:
  case CLK_UNSIGNED_INT16:
  case CLK_UNSIGNED_INT32:
    return COLOR_uint;
  default:
    return COLOR_float;
  }
}

// The bits of 1 in a colour's element type.
INTERNAL uint one_bits(enum color color) { return color == COLOR_float ? AS(uint, 1.0f) : 1; }

INTERNAL uint pixel_size(uint order, uint type) {
  switch (type) {
  case CLK_SNORM_INT8:
  case CLK_UNORM_INT8:
  case CLK_SIGNED_INT8:
  case CLK_UNSIGNED_INT8:
    return channel_count(order);
  case CLK_SIGNED_INT32:
  case CLK_UNSIGNED_INT32:
  case CLK_FLOAT:
    return 4 * channel_count(order);
  case CLK_UNORM_SHORT_565:
  case CLK_UNORM_SHORT_555:
    return 2;
  case CLK_UNORM_INT_101010:
  case CLK_UNORM_INT_101010_2:
  case CLK_UNORM_INT24:
    return 4;
  default:
    return 2 * channel_count(order);
  }
}

// The bit fields of a packed channel type. An absent field has a `largest` value of 0.
typedef struct {
  uint4 shift;
  uint4 largest;
} packing;

INTERNAL packing packing_of(uint type) {
  switch (type) {
  case CLK_UNORM_SHORT_565:
    return (packing){{11, 5, 0, 0}, {31, 63, 31, 0}};
  case CLK_UNORM_SHORT_555:
    return (packing){{10, 5, 0, 0}, {31, 31, 31, 0}};
  case CLK_UNORM_INT_101010:
    return (packing){{20, 10, 0, 0}, {1023, 1023, 1023, 0}};
  case CLK_UNORM_INT_101010_2:
    return (packing){{22, 12, 2, 0}, {1023, 1023, 1023, 3}};
  default:
    return (packing){{0, 0, 0, 0}, {0xffffff, 0, 0, 0}};
  }
}

// Converts numbers below 2^31 by way of int, as more CPUs have an instruction for that than for
// uint.
INTERNAL float4 to_float(uint4 n) { return CAST(float4, AS(int4, n)); }

INTERNAL uint4 decode(uint order, uint type, uint4 raw) {
  uchar4 bytes = AS(uchar4, raw.x);
  ushort4 shorts = AS(ushort4, raw.xy);
  switch (type) {
  case CLK_UNORM_INT8: {
    float4 c = PRIMITIVE(unpack_unorm8)(bytes);
    if (is_srgb(order))
      c.xyz = (float3)(SRGB_TO_LINEAR[bytes.x], SRGB_TO_LINEAR[bytes.y], SRGB_TO_LINEAR[bytes.z]);
    return bits(c);
  }
  case CLK_UNORM_INT16:
    return bits(CAST(float4, shorts) / 65535.0f);
  case CLK_SNORM_INT8:
    return bits(select_max(CAST(float4, AS(char4, bytes)) / 127.0f, -1.0f));
  case CLK_SNORM_INT16:
    return bits(select_max(CAST(float4, AS(short4, shorts)) / 32767.0f, -1.0f));
  case CLK_HALF_FLOAT:
    return bits(half_to_float(AS(half4, shorts)));
  case CLK_SIGNED_INT8:
    return AS(uint4, CAST(int4, AS(char4, bytes)));
  case CLK_SIGNED_INT16:
    return AS(uint4, CAST(int4, AS(short4, shorts)));
  case CLK_UNSIGNED_INT8:
    return CAST(uint4, bytes);
  case CLK_UNSIGNED_INT16:
    return CAST(uint4, shorts);
  case CLK_SIGNED_INT32:
  case CLK_UNSIGNED_INT32:
  case CLK_FLOAT:
    return raw;
  default: {
    packing fields = packing_of(type);
    return bits(to_float(raw.xxxx >> fields.shift & fields.largest) / to_float(fields.largest | 1));
  }
  }
}

// Encodes a linear colour as 8-bit sRGB, by a binary search for the last threshold that it reaches.
// NaN gives 0.
INTERNAL uchar to_srgb(float linear) {
  uint stored = 0;
#pragma unroll
  for (uint bit = 128; bit > 0; bit /= 2)
    stored |= linear >= SRGB_STEPS[stored | bit] ? bit : 0;
  return stored;
}

// Rounds x to the nearest integer in [low, high]. NaN gives 0.
INTERNAL int4 quantize(float4 x, float4 low, float4 high) {
  return PRIMITIVE(float_to_int_rte)(clamp_real(is_nan(x) ? 0 : x, low, high));
}

INTERNAL uint4 from_bytes(uchar4 bytes) { return (uint4)(AS(uint, bytes), 0, 0, 0); }
INTERNAL uint4 from_shorts(ushort4 shorts) { return (uint4)(AS(uint2, shorts), 0, 0); }

INTERNAL uint4 encode(uint order, uint type, uint4 channels) {
  float4 c = from_bits(channels);
  switch (type) {
  case CLK_UNORM_INT8: {
    uchar4 bytes = PRIMITIVE(pack_unorm8)(c);
    if (is_srgb(order))
      bytes.xyz = (uchar3)(to_srgb(c.x), to_srgb(c.y), to_srgb(c.z));
    return from_bytes(bytes);
  }
  case CLK_UNORM_INT16:
    return from_shorts(CAST(ushort4, quantize(c * 65535.0f, 0, USHRT_MAX)));
  case CLK_SNORM_INT8:
    return from_bytes(CAST(uchar4, quantize(c * 127.0f, SCHAR_MIN, SCHAR_MAX)));
  case CLK_SNORM_INT16:
    return from_shorts(CAST(ushort4, quantize(c * 32767.0f, SHRT_MIN, SHRT_MAX)));
  case CLK_HALF_FLOAT:
    return from_shorts(AS(ushort4, PRIMITIVE(float_to_half_rte)(c)));
  case CLK_SIGNED_INT8:
    return from_bytes(CAST(uchar4, clamp_int(AS(int4, channels), SCHAR_MIN, SCHAR_MAX)));
  case CLK_SIGNED_INT16:
    return from_shorts(CAST(ushort4, clamp_int(AS(int4, channels), SHRT_MIN, SHRT_MAX)));
  case CLK_UNSIGNED_INT8:
    return from_bytes(CAST(uchar4, __builtin_elementwise_min(channels, (uint4)UCHAR_MAX)));
  case CLK_UNSIGNED_INT16:
    return from_shorts(CAST(ushort4, __builtin_elementwise_min(channels, (uint4)USHRT_MAX)));
  case CLK_SIGNED_INT32:
  case CLK_UNSIGNED_INT32:
  case CLK_FLOAT:
    return channels;
  default: {
    packing fields = packing_of(type);
    float4 largest = to_float(fields.largest);
    uint4 placed = AS(uint4, quantize(c * largest, 0, largest)) << fields.shift;
    return (uint4)(__builtin_reduce_or(placed), 0, 0, 0);
  }
  }
}

// The bits of a DEPTH_STENCIL pixel that hold the stencil.
INTERNAL uint4 stencil_mask(uint type) {
  return type == CLK_FLOAT ? (uint4)(0, UINT_MAX, 0, 0) : (uint4)(0xff000000, 0, 0, 0);
}
