// An image's extent, and the fields of a sampler. WIDTH is 4, and ELEMENT is float.
//
// A `coord` is an int4 that identifies one sample: its column, its row, its slice or layer, and its
// sample index.
#pragma once

#include "image/fields.h"

// The size of a mip level along each of the four axes of a coord.
INTERNAL int4 extent(descriptor image, int level) {
  int4 size = __builtin_elementwise_max(dimensions_of(image) >> level, (int4)1);
  return (int4)(size.xy, size.z * layer_count(image), sample_count(image));
}

#define ADDRESS_BITS 0xe

// A bit that the library adds to the sampler for a read_write image. It rules out the texture unit,
// which would not see the kernel's own writes.
#define MAY_CHANGE 0x200
#define MAY_CHANGE_read_only 0
#define MAY_CHANGE_read_write MAY_CHANGE

INTERNAL uint addressing(ulong sampler) { return sampler & ADDRESS_BITS; }

// Drops a sampler's mip filter and its limits on the level of detail, for a read that names no
// level.
INTERNAL ulong without_levels(ulong sampler) { return sampler & (CLFORGE_MIP_FILTER_LINEAR - 1); }

INTERNAL float min_lod(ulong sampler) {
  return (float)(ushort)(sampler >> CLFORGE_LOD_MIN_SHIFT) * (1.0f / CLFORGE_LOD_STEPS);
}

INTERNAL float max_lod(ulong sampler) {
  return (float)(ushort)(~sampler >> CLFORGE_LOD_MAX_SHIFT) * (1.0f / CLFORGE_LOD_STEPS);
}
