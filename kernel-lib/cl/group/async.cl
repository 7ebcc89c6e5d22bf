// Asynchronous copies and prefetch, for every type. A copy is done at once, and `wait_group_events`
// is a barrier.
#include "base/type_traits.h"
#include "group/item.h"

// COPIERS is the number of work-items that share a copy, and COPIER is this work-item's index among
// them. On a GPU all take part. On a CPU one work-item copies everything, as one plain loop is
// fastest.
#ifdef GPU
#define COPIERS group_size()
#define COPIER local_linear_id()
#else
// The local linear id of the work-item that makes the copies. In a kernel where the first work-item
// may have returned, the compiler replaces this call.
__attribute__((weak, noinline)) uint __clforge_copier(void) { return 0; }

#define COPIERS 1
#define COPIER (local_linear_id() - __clforge_copier())
#endif

// A 3-vector is copied as a 4-vector.
#if WIDTH == 3
#define vbits JOIN(UNSIGNED_OF(SCALAR), 4)
#else
#define vbits VECTOR(UNSIGNED_OF(SCALAR))
#endif

#define BODY "group/async.inc"
#include "base/each_scalar.inc"
