// The representation of a sampler that a program declares as a constant.
#pragma once

#include "base/vector.h"

// A sampler is its CLK_ bits, held in a pointer.
INTERNAL constant void *constant_sampler(uint bits) { return (constant void *)(ulong)bits; }
