// What a sanitized kernel calls at its start and at each access of memory. This follows races.cl.

static void fill(ulong address, uchar byte, ulong size) {
  __builtin_memset((global uchar *)address, byte, size);
}

// Starts a work-item. The first of a work-group also forgets the last group's local memory.
void TRACE(start_item)(control c, state s, item me, ulong shadows) {
  *me = (struct trace_item){.id = get_local_linear_id()};
  if (me->id != 0)
    return;
  ulong group = 0;
  for (int d = 2; d >= 0; d--)
    group = group * get_num_groups(d) + get_group_id(d);
  s->shadows = shadows, s->start = s->now = (group << c->clock_bits) + 1;
  s->barriers = s->last_barrier = s->first_copy = s->copies = 0;
  for (int n = 0; n < 2; n++)
    s->fenced[n] = s->acquired_by_any[n] = s->acquired_by_all[n] = 0;
  fill((ulong)s->sub_groups, 0, (group_size() + 15) / 16 * sizeof *s->sub_groups);
  for (ulong n = 0; n < c->objects + c->variables; n++)
    if (objects(c)[n].flags & TRACE_LOCAL && objects(c)[n].shadow != 0)
      fill(shadows + objects(c)[n].shadow, 0xff, objects(c)[n].size);
}

static ulong origin_of(ulong mark, ulong object, ulong offset) {
  ulong place = (site_of(mark) + 1) << TRACE_SITE_BITS | (object & ((1 << TRACE_SITE_BITS) - 1));
  return place << TRACE_OFFSET_BITS | (offset & ((1 << TRACE_OFFSET_BITS) - 1));
}

// Does what `access` does, compares the access with the history, and says in `me` where its shadow
// is. `how` has the flags of the site.
ulong TRACE(shadowed)(control c, state s, item me, ulong mark, ulong object, ulong base,
                      ulong length, ulong shadow, ulong address, ulong size, ulong count,
                      ulong stride, ulong alignment, ulong how) {
  me->shadow = (ulong)(how & TRACE_WRITES ? s->sink : s->clean);
  me->is_output = 0;
  // An atomic write also reads its shadow.
  s->sink[0] = 0;
  if (count == 0)
    return 0;
  const ulong offset = address - base, span = count == 1 ? size : span_of(size, count, stride);
  if (!is_inside(c, mark, (struct bounds){object, base, length}, address, span, alignment))
    return (ulong)c->scratch - address;
  global const struct trace_object *of = described(c, object);
  bool reads = !(how & TRACE_WRITES) || how & TRACE_OBSERVES;
  if (of->flags & ((how & TRACE_WRITES ? TRACE_READ_ONLY : 0) | (reads ? TRACE_WRITE_ONLY : 0))) {
    record(c, (struct trace_fault){TRACE_FORBIDDEN_ACCESS, mark, object, {offset, span}});
    // A constant is in memory that this process cannot write.
    if (object >= c->objects)
      return (ulong)c->scratch - address;
  }
  if (shadow != 0 || of->shadow != 0)
    me->shadow = (shadow != 0 ? shadow : s->shadows + of->shadow) + offset;
  me->origin = origin_of(mark, object, offset);
  me->is_output = !(object & TRACE_UNSHARED) && !(of->flags & TRACE_LOCAL);
  if (of->history == 0 || (how & TRACE_COPIES && !me->is_copier))
    return 0;
  if (stride == 1)
    touch(c, s, me, mark, object, offset, address, span, how);
  else
    for (ulong n = 0, at = 0; n < count; n++, at += stride * size)
      touch(c, s, me, mark, object, offset + at, address + at, size, how);
  return 0;
}

// Does what `shadowed` does for one element of a private variable, where LLVM can often prove that
// the access is right.
ulong INLINED(shadowed_private)(control c, state s, item me, ulong mark, ulong object, ulong base,
                                ulong length, ulong shadow, ulong address, ulong size, ulong count,
                                ulong stride, ulong alignment, ulong how) {
  const ulong offset = address - base;
  if (length < size || offset > length - size || (offset & (alignment - 1)) != 0)
    return __clforge_trace_shadowed(c, s, me, mark, object, base, length, shadow, address, size,
                                    count, stride, alignment, how);
  me->shadow = shadow + offset, me->origin = origin_of(mark, object, offset), me->is_output = 0;
  return 0;
}

// Reports the use of a value that is uninitialised.
void TRACE(uninitialized)(control c, ulong mark, ulong origin) {
  record(c, (struct trace_fault){TRACE_UNINITIALIZED, mark, TRACE_UNKNOWN, {origin}});
}

void INLINED(require)(control c, ulong mark, ulong is_uninitialized, ulong origin) {
  if (is_uninitialized)
    __clforge_trace_uninitialized(c, mark, origin);
}

// The lanes of a colour that an image stores, as bits.
ulong TRACE(channels)(control c, ulong object) { return described(c, object)->channels; }

// Whether any of `size` bytes of a shadow are set.
ulong TRACE(any_unset)(control c, state s, ulong shadow, ulong offset, ulong size) {
  uchar found = 0;
  for (ulong n = 0; n < size && shadow != (ulong)s->clean; n++)
    found |= ((global const uchar *)shadow)[offset + n];
  return found;
}

// Copies `size` bytes of a shadow. Global memory has a value after any write.
void TRACE(copy_shadow)(control c, state s, ulong to, ulong from, ulong size, ulong is_output) {
  if (to == (ulong)s->sink)
    return;
  if (is_output || from == (ulong)s->clean)
    fill(to, 0, size);
  else
    __builtin_memmove((global uchar *)to, (global const uchar *)from, size);
}

ulong INLINED(clean_shadow)(control c, state s) { return (ulong)s->clean; }
