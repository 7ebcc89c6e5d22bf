// Intel's block reads and writes of images. WIDTH is 4, and ELEMENT is float.
//
// They move the bytes of a 2D image with no conversion. The coordinate counts bytes and rows.
// Element k of a work-item's vector is in row k of the block, whose columns are the lanes.
#include "group/exchange.h"
#include "image/memory.h"

INTERNAL uint size_of_pixel(descriptor image) {
  return pixel_size(channel_order(image), channel_type(image));
}

INTERNAL int row_bytes(descriptor image) {
  return dimensions_of(image).x * (int)size_of_pixel(image);
}

// Whether `size` bytes at column x and row y lie inside the image, in ordinary memory.
INTERNAL bool is_addressable(descriptor image, int x, int y, int size) {
  bool is_inside = x >= 0 && x <= row_bytes(image) - size && y >= 0 && y < dimensions_of(image).y;
#ifdef __NVPTX__
  return is_inside && level_of(image, 0).surface == 0;
#else
  return is_inside;
#endif
}

INTERNAL global uchar *byte_address(descriptor image, int x, int y) {
  return pixel_address(image, (int4)(x, y, 0, 0), 0, 1);
}

INTERNAL int limit(int x, int end) {
  return __builtin_elementwise_max(__builtin_elementwise_min(x, end - 1), 0);
}

// Reads byte by byte. Outside the image, each word repeats the nearest word of the nearest row.
SLOW_PATH ulong read_at_edge(descriptor image, int x, int y, int size) {
  const int bytes = row_bytes(image), pixel = (int)size_of_pixel(image);
  ulong value = 0;
  for (int i = 0; i < size; i++) {
    int at = (int)((uint)x + i);
    at = limit(4 * limit(at >> 2, (bytes + 3) / 4) + (at & 3), bytes);
    int4 coord = (int4)(at / pixel, limit(y, dimensions_of(image).y), 0, 0);
    value |= (ulong)AS(uchar16, load_pixel(image, pixel, coord, 0))[at % pixel] << 8 * i;
  }
  return value;
}

// Writes the bytes that lie inside the image. A surface takes whole pixels, which the extension
// limits to four bytes, so `value` has to hold those.
SLOW_PATH void write_at_edge(descriptor image, int x, int y, int size, ulong value) {
  const int pixel = (int)size_of_pixel(image);
  for (int i = 0; i < size; i++) {
    const int at = (int)((uint)x + i);
    if (is_addressable(image, at, y, 1))
      *byte_address(image, at, y) = (uchar)(value >> 8 * i);
    else if (at >= 0 && at < row_bytes(image) && at % pixel == 0 &&
             y == limit(y, dimensions_of(image).y))
      store_pixel(image, pixel, (int4)(at / pixel, y, 0, 0), 0,
                  (uint4)((uint)(value >> 8 * i), 0, 0, 0));
  }
}

// Extends a value of `size` bytes with those of the next lanes, up to a word. Only a surface needs
// them.
INTERNAL ulong with_next_lanes(ulong value, int size __attribute__((unused))) {
#ifdef __NVPTX__
  for (int lanes = 1; lanes * size < 4; lanes *= 2)
    value |= READ_LANE(uint, (uint)value, lane_id() + lanes, participants(ALL_LANES))
             << 8 * size * lanes;
#endif
  return value;
}

#define COLUMN(scalar) (int)((uint)coord.x + lane_id() * sizeof(scalar))
#define ROW (int)((uint)coord.y + row)

#define STAMP_ACCESS(suffix, scalar, width, type, readable, writable) \
  EXPORT type JOIN(_cl_intel_sub_group_block_read, suffix, width)(readable image2d_t from, \
                                                                  int2 coord) { \
    descriptor image = DESCRIPTOR(from); \
    const int x = COLUMN(scalar), size = sizeof(scalar); \
    union { \
      type vector; \
      scalar rows[sizeof(type) / sizeof(scalar)]; \
    } block; \
    for (int row = 0; row < LENGTH(block.rows); row++) \
      block.rows[row] = is_addressable(image, x, ROW, size) \
                            ? UNALIGNED(scalar, byte_address(image, x, ROW)) \
                            : (scalar)read_at_edge(image, x, ROW, size); \
    return block.vector; \
  } \
  EXPORT void JOIN(_cl_intel_sub_group_block_write, suffix, width)(writable image2d_t to, \
                                                                   int2 coord, type data) { \
    descriptor image = DESCRIPTOR(to); \
    const int x = COLUMN(scalar), size = sizeof(scalar); \
    union { \
      type vector; \
      scalar rows[sizeof(type) / sizeof(scalar)]; \
    } block = {data}; \
    for (int row = 0; row < LENGTH(block.rows); row++) { \
      const ulong value = with_next_lanes(block.rows[row], size); \
      if (is_addressable(image, x, ROW, size)) \
        UNALIGNED(scalar, byte_address(image, x, ROW)) = (scalar)value; \
      else \
        write_at_edge(image, x, ROW, size, value); \
    } \
  }
#define STAMP_WIDTH(suffix, scalar, width) \
  STAMP_ACCESS(suffix, scalar, width, scalar##width, read_only, write_only) \
  STAMP_ACCESS(suffix, scalar, width, scalar##width, read_write, read_write)
#define STAMP(suffix, scalar) \
  STAMP_WIDTH(suffix, scalar, ) \
  STAMP_WIDTH(suffix, scalar, 2) \
  STAMP_WIDTH(suffix, scalar, 4) \
  STAMP_WIDTH(suffix, scalar, 8)

// NOLINTBEGIN(bugprone-sizeof-expression): at a width of 1, the type is the scalar.
STAMP(, uint)
STAMP(_ui, uint)
STAMP(_uc, uchar)
STAMP(_us, ushort)
STAMP(_ul, ulong)
// NOLINTEND(bugprone-sizeof-expression)
STAMP_WIDTH(_uc, uchar, 16)
STAMP_WIDTH(_us, ushort, 16)
STAMP_WIDTH(_ul, ulong, 16)
