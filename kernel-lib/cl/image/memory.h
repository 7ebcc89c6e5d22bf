// The only code that touches pixel memory. The coord and the level must lie inside the image. A
// pixel's bytes are passed as the first bytes of a uint4, and need no alignment in memory.
#pragma once

#include "image/descriptor.h"
#include "image/type.h"

#define UNALIGNED(type, address) \
  (((global struct __attribute__((packed)) { type value; } *)(address))->value)

INTERNAL global uchar *pixel_address(descriptor image, int4 coord, int level, uint size) {
  struct clforge_image_level memory = level_of(image, level);
  ulong4 at = CAST(ulong4, AS(uint4, coord));
  return (global uchar *)memory.pixels + at.z * memory.slice_pitch + at.y * memory.row_pitch +
         (at.x * (uint)sample_count(image) + at.w) * size;
}

#ifdef __NVPTX__
#include "primitive/gpu.h"

// If the level is a CUDA surface, returns from the enclosing function with a surface load or store.
#define ON_SURFACE(operation, ...) \
  ulong surface = level_of(image, level).surface; \
  if (surface != 0) \
    switch (size) { \
    case 1: \
      return __clg_##operation##_1(surface, is_volume(image), __VA_ARGS__); \
    case 2: \
      return __clg_##operation##_2(surface, is_volume(image), __VA_ARGS__); \
    case 4: \
      return __clg_##operation##_4(surface, is_volume(image), __VA_ARGS__); \
    case 8: \
      return __clg_##operation##_8(surface, is_volume(image), __VA_ARGS__); \
    default: \
      return __clg_##operation##_16(surface, is_volume(image), __VA_ARGS__); \
    }
#else
#define ON_SURFACE(...)
#endif

INTERNAL uint4 load_pixel(descriptor image, uint size, int4 coord, int level) {
  ON_SURFACE(load, coord.x, coord.y, coord.z)
  const global uchar *p = pixel_address(image, coord, level, size);
  switch (size) {
  case 1:
    return (uint4)(*p, 0, 0, 0);
  case 2:
    return (uint4)(UNALIGNED(ushort, p), 0, 0, 0);
  case 3:
    return (uint4)(UNALIGNED(ushort, p) | p[2] << 16, 0, 0, 0);
  case 4:
    return (uint4)(UNALIGNED(uint, p), 0, 0, 0);
  case 6:
    return (uint4)(UNALIGNED(uint, p), UNALIGNED(ushort, p + 4), 0, 0);
  case 8:
    return (uint4)(UNALIGNED(uint2, p), 0, 0);
  case 12:
    return (uint4)(UNALIGNED(uint2, p), UNALIGNED(uint, p + 8), 0);
  default:
    return UNALIGNED(uint4, p);
  }
}

INTERNAL void store_pixel(descriptor image, uint size, int4 coord, int level, uint4 raw) {
  ON_SURFACE(store, coord.x, coord.y, coord.z, raw)
  global uchar *p = pixel_address(image, coord, level, size);
  switch (size) {
  case 1:
    *p = raw.x;
    break;
  case 3:
    p[2] = raw.x >> 16;
    __attribute__((fallthrough));
  case 2:
    UNALIGNED(ushort, p) = raw.x;
    break;
  case 6:
    UNALIGNED(ushort, p + 4) = raw.y;
    __attribute__((fallthrough));
  case 4:
    UNALIGNED(uint, p) = raw.x;
    break;
  case 12:
    UNALIGNED(uint, p + 8) = raw.z;
    __attribute__((fallthrough));
  case 8:
    UNALIGNED(uint2, p) = raw.xy;
    break;
  default:
    UNALIGNED(uint4, p) = raw;
  }
}
