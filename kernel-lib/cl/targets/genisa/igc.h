// The library's interface to Intel's GPUs. `lowering` has a rule for each __builtin_IB_ name. The
// compiler resolves each __clforge_igc_ call, as those depend on the kernel's arguments.
#pragma once

#include "base/vector.h"

// An image of any type, and a sampler.
typedef global void *handle;
typedef constant void *sampler_handle;

#define CLFORGE_IB_IMAGE(access, type) handle
#define CLFORGE_IB_SAMPLER sampler_handle
#include "clforge_igc.h"

#define GENISA(name) __asm__("llvm.genx.GenISA." name)

#define UNUSED __attribute__((unused))
