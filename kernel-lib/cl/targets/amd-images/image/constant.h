// Constant samplers. Each is the address of a hardware sampler descriptor (S#) in a table of all
// combinations of the CLK_ bits.
#pragma once

#include "image/sampler.h"

#define ONE(bits) {ADDRESS_WORD(bits), LOD_MASK << LOD_BITS, FILTER_WORD(bits), 0}
#define FOUR(bits) ONE(bits), ONE((bits) + 1), ONE((bits) + 2), ONE((bits) + 3)
#define SIXTEEN(bits) FOUR(bits), FOUR((bits) + 4), FOUR((bits) + 8), FOUR((bits) + 12)
static constant uint4 SAMPLERS[2][16] = {{SIXTEEN(CLK_FILTER_NEAREST)},
                                         {SIXTEEN(CLK_FILTER_LINEAR)}};
#undef ONE
#undef FOUR
#undef SIXTEEN

INTERNAL constant void *constant_sampler(uint bits) {
  return &SAMPLERS[(bits & CLK_FILTER_LINEAR) != 0][bits % 16];
}
