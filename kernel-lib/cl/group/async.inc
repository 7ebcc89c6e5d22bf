// The copies of one SCALAR. Part of async.cl.

OVERLOADED void copy(generic vscalar *to, size_t to_stride, const generic vscalar *from,
                     size_t from_stride, size_t count) {
  uint copier = COPIER;
  if (copier < COPIERS)
    for (size_t i = copier; i < count; i += COPIERS)
      ((generic vbits *)to)[i * to_stride] = ((const generic vbits *)from)[i * from_stride];
}

EXPORT event_t _cl_async_work_group_strided_copy(local vscalar *to, const global vscalar *from,
                                                 size_t count, size_t stride, event_t event) {
  copy(to, 1, from, stride, count);
  return event;
}

EXPORT event_t _cl_async_work_group_strided_copy(global vscalar *to, const local vscalar *from,
                                                 size_t count, size_t stride, event_t event) {
  copy(to, stride, from, 1, count);
  return event;
}

EXPORT event_t _cl_async_work_group_copy(local vscalar *to, const global vscalar *from,
                                         size_t count, event_t event) {
  return _cl_async_work_group_strided_copy(to, from, count, 1, event);
}

EXPORT event_t _cl_async_work_group_copy(global vscalar *to, const local vscalar *from,
                                         size_t count, event_t event) {
  return _cl_async_work_group_strided_copy(to, from, count, 1, event);
}

// Only the first cache line is requested. The hardware prefetcher continues from there.
EXPORT void _cl_prefetch(const global vscalar *p, size_t count) {
  if (count > 0)
    __builtin_prefetch(p);
}
