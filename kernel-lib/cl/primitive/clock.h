// A counter that ticks at a steady rate, and that a kernel may read.
#pragma once

#include "base/vector.h"

INTERNAL ulong read_clock(void) {
#if defined(__x86_64__) || defined(__aarch64__)
  // LLVM's cycle counter is the time-stamp counter of x86, and the virtual count of AArch64.
  return __builtin_readcyclecounter();
#else
  return __builtin_readsteadycounter();
#endif
}
