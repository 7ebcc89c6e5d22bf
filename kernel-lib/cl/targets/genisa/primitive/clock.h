// The time-stamp register of Intel's GPUs.
#pragma once

#include "igc.h"

INTERNAL ulong read_clock(void) { return AS(ulong, __builtin_IB_read_cycle_counter()); }
