// Work-items on Intel's GPUs. There is no runtime hook, as the NDRange is in the thread's payload.
#pragma once

#include "clforge.h"
#include "igc.h"

// The first three lanes of the payload's header hold the global offset.
uint8 payload_header(void) GENISA("getPayloadHeader.v8i32");
uint work_dimensions(void) GENISA("getWorkDim.i32");
uint3 global_sizes(void) GENISA("getGlobalSize.v3i32");
uint3 enqueued_sizes(void) GENISA("getEnqueuedLocalSize.v3i32");

#define LANES(vector) {(vector).s0, (vector).s1, (vector).s2}
#define ITEM \
  ((struct clforge_work_item){.range = {.dimensions = work_dimensions(), \
                                        .global_offset = LANES(payload_header()), \
                                        .global_size = LANES(global_sizes()), \
                                        .local_size = LANES(enqueued_sizes())}})
#include "common/group/item.h"
