// Converts between clforge's sampler bits and AMD's sampler descriptor, the S#.
#pragma once

#include "base/vector.h"
#include "clforge.h"

#define LOD_BITS (GENERATION < 12 ? 12 : 13)
#define LOD_MASK ((1U << LOD_BITS) - 1)

enum { MODE_REPEAT = 0, MODE_MIRROR = 1, MODE_EDGE = 2, MODE_BORDER = 6 };
enum { UNNORMALIZED = 1 << 15, STOPS_AT_FACES = 1 << 28 };

// The S#'s words are built by macros, so that they can initialise the table of constant samplers.
// The border is transparent black, and the image's own swizzle supplies an alpha of 1 where one is
// due.
#define MODE_OF(addressing) \
  ((addressing) == CLK_ADDRESS_REPEAT            ? MODE_REPEAT \
   : (addressing) == CLK_ADDRESS_MIRRORED_REPEAT ? MODE_MIRROR \
   : (addressing) == CLK_ADDRESS_CLAMP           ? MODE_BORDER \
                                                 : MODE_EDGE)
#define ADDRESS_WORD(bits) \
  (MODE_OF((bits) & 0xe) * 0111U | ((bits) & CLK_NORMALIZED_COORDS_TRUE ? 0 : UNNORMALIZED))
// The four filter fields: for magnification, for minification, between slices and between levels.
#define FILTER_WORD(bits) \
  (((bits) & CLK_FILTER_LINEAR ? 1U << 20 | 1 << 22 | 2 << 24 : 1U << 24) | \
   ((bits) & CLFORGE_MIP_FILTER_LINEAR ? 2 : 1) << 26)

INTERNAL uint4 sampler_words(ulong bits) {
  uint2 lod =
      (uint2)((ushort)(bits >> CLFORGE_LOD_MIN_SHIFT), (ushort)(~bits >> CLFORGE_LOD_MAX_SHIFT));
  lod = __builtin_elementwise_min(lod, (uint2)LOD_MASK);
  return (uint4)(ADDRESS_WORD(bits) | STOPS_AT_FACES, lod.x | lod.y << LOD_BITS, FILTER_WORD(bits),
                 0);
}

INTERNAL bool filters_linearly(uint4 words) { return words.z >> 20 & 1; }

// Decodes an S#. The greatest level of detail that its field can hold stands for no limit.
INTERNAL ulong sampler_bits(uint4 words) {
  uint mode = words.x & 7, greatest = words.y >> LOD_BITS & LOD_MASK;
  uint addressing = mode == MODE_REPEAT   ? CLK_ADDRESS_REPEAT
                    : mode == MODE_MIRROR ? CLK_ADDRESS_MIRRORED_REPEAT
                    : mode == MODE_BORDER ? CLK_ADDRESS_CLAMP
                                          : CLK_ADDRESS_CLAMP_TO_EDGE;
  // ROCm's runtime gives CLK_ADDRESS_NONE as a repeat, whatever the coordinates.
  if (words.x & UNNORMALIZED && mode < MODE_EDGE)
    addressing = CLK_ADDRESS_CLAMP_TO_EDGE;
  return addressing | (words.x & UNNORMALIZED ? 0 : CLK_NORMALIZED_COORDS_TRUE) |
         (filters_linearly(words) ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST) |
         ((words.z >> 26 & 3) == 2 ? CLFORGE_MIP_FILTER_LINEAR : 0) |
         (ulong)(words.y & LOD_MASK) << CLFORGE_LOD_MIN_SHIFT |
         (ulong)(greatest == LOD_MASK ? 0 : ~greatest) << CLFORGE_LOD_MAX_SHIFT;
}
