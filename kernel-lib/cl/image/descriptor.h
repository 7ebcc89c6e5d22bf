// An image's extent, and the parts of a sampler. WIDTH is 4 and ELEMENT is float.
//
// A place is an int4: the column, the row, the slice or layer, and the sample.
#pragma once

#include "image/fields.h"

// The number of places along each axis of a level.
INTERNAL int4 extent(descriptor image, int level) {
  int4 size = __builtin_elementwise_max(dimensions_of(image) >> level, (int4)1);
  return (int4)(size.xy, size.z * layer_count(image), sample_count(image));
}

#define ADDRESS_BITS 0xe

// A bit that the library adds to a sampler, as a texture would not see the kernel's own writes.
#define MAY_CHANGE 0x200
#define MAY_CHANGE_read_only 0
#define MAY_CHANGE_read_write MAY_CHANGE

INTERNAL uint addressing(ulong sampler) { return sampler & ADDRESS_BITS; }

// What is left of a sampler in a read that names no level.
INTERNAL ulong without_levels(ulong sampler) { return sampler & (CLFORGE_MIP_FILTER_LINEAR - 1); }

INTERNAL float least_lod(ulong sampler) {
  return (float)(ushort)(sampler >> CLFORGE_LOD_MIN_SHIFT) * (1.0f / CLFORGE_LOD_STEPS);
}

INTERNAL float greatest_lod(ulong sampler) {
  return (float)(ushort)(~sampler >> CLFORGE_LOD_MAX_SHIFT) * (1.0f / CLFORGE_LOD_STEPS);
}
