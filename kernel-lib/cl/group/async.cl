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

#if WIDTH == 1
// cl_khr_extended_async_copies. An offset, a line's length and a plane's area count elements of
// `size` bytes. A 2D copy is a 3D copy of one plane.
#define STAMP(to_space, from_space) \
  EXPORT event_t _cl_async_work_group_copy_3D3D( \
      to_space void *to, size_t to_offset, const from_space void *from, size_t from_offset, \
      size_t size, size_t count, size_t lines, size_t planes, size_t from_line, size_t from_plane, \
      size_t to_line, size_t to_plane, event_t event) { \
    for (size_t z = 0; z < planes && COPIER < COPIERS; z++) \
      for (size_t y = 0; y < lines; y++) \
        copy((to_space uchar *)to + (to_offset + z * to_plane + y * to_line) * size, 1, \
             (const from_space uchar *)from + \
                 (from_offset + z * from_plane + y * from_line) * size, \
             1, count * size); \
    return event; \
  } \
  EXPORT event_t _cl_async_work_group_copy_2D2D( \
      to_space void *to, size_t to_offset, const from_space void *from, size_t from_offset, \
      size_t size, size_t count, size_t lines, size_t from_line, size_t to_line, event_t event) { \
    return _cl_async_work_group_copy_3D3D(to, to_offset, from, from_offset, size, count, lines, 1, \
                                          from_line, 0, to_line, 0, event); \
  }
STAMP(local, global)
STAMP(global, local)
#endif
