// Asynchronous copies and prefetch, for every type. The first work-item makes a whole copy at once,
// and `wait_group_events` is a barrier.
#include "base/kin.h"
#include "group/item.h"

// On a processor, one plain loop is quickest.
#ifdef GPU
#define COPIERS group_size()
#define COPIER own_index()
#else
// The index of the work-item that makes the copies. Where the first may have returned, the compiler
// replaces the call.
__attribute__((weak, noinline)) uint __clforge_copier(void) { return 0; }

#define COPIERS 1
#define COPIER (own_index() - __clforge_copier())
#endif

// A 3-vector is copied as a 4-vector.
#if WIDTH == 3
#define vbits JOIN(UNSIGNED_OF(SCALAR), 4)
#else
#define vbits VECTOR(UNSIGNED_OF(SCALAR))
#endif

#define BODY "group/async.inc"
#include "base/each_scalar.inc"
