// Follows asynchronous copies and their events. This follows memory.cl.
//
// The library makes a copy at once, and returns the event that it was given. Here each copy is
// pending until a wait for its event, and its accesses race with all others until then.

static global struct trace_copy *copy_at(state s, ulong number) {
  return s->copy_slots + number % TRACE_COPY_SLOTS;
}

// Comes before a work-item's call of a copy, and gives the event. `arguments` is a hash.
ulong TRACE(start_copy)(control c, state s, item me, ulong mark, ulong arguments, ulong event) {
  const ulong number = me->copies++;
  global struct trace_copy *copy = copy_at(s, number);
  me->is_copier = number == s->copies;
  if (me->is_copier) {
    if (event > number)
      record(c, (struct trace_fault){TRACE_INVALID_EVENT, mark, TRACE_UNKNOWN});
    if (++s->copies - s->first_copy > TRACE_COPY_SLOTS)
      s->first_copy++, c->is_incomplete = 1;
    *copy = (struct trace_copy){mark, arguments, event != 0 ? event : number + 1, tick(c, s), 1};
  } else if (number >= s->first_copy) {
    copy->calls++;
    if (site_of(copy->mark) != site_of(mark) || copy->arguments != arguments)
      record(c,
             (struct trace_fault){
                 TRACE_DIVERGENT_COPY, mark, TRACE_UNKNOWN, {0, copy->mark}, site_of(copy->mark)});
  }
  return event != 0 ? event : number + 1;
}

// Follows a copy with one of its shadow. Gives 1 more than the offset of the first element that is
// uninitialised and has reached global memory, or else 0. `size` bytes of each element count.
ulong TRACE(copy_elements)(control c, state s, item me, ulong to, ulong from, ulong size,
                           ulong count, ulong to_step, ulong from_step, ulong is_output) {
  ulong found = 0;
  for (ulong n = count; me->is_copier && n-- > 0;) {
    ulong source = from == (ulong)s->clean ? from : from + n * from_step;
    if (is_output && __clforge_trace_any_unset(c, s, source, 0, size))
      found = n * from_step + 1;
    if (to != (ulong)s->sink)
      __clforge_trace_copy_shadow(c, s, to + n * to_step, source,
                                  to_step < from_step ? to_step : from_step, is_output);
  }
  return found;
}

// Comes before a wait for the `count` events at `list`, and after the work-item has arrived there.
void TRACE(await)(control c, state s, ulong mark, ulong count, ulong list) {
  ulong hash = count;
  for (ulong n = 0; n < count; n++) {
    ulong event = ((global const ulong *)list)[n];
    hash = (hash ^ event) * 0x9e3779b97f4a7c15UL;
    if (event == 0 || event > s->copies)
      record(c, (struct trace_fault){TRACE_INVALID_EVENT, mark, TRACE_UNKNOWN});
    for (ulong number = s->first_copy; number < s->copies; number++)
      copy_at(s, number)->is_awaited |= copy_at(s, number)->event == event;
  }
  if (c->arrivals == 1)
    s->awaited_events = hash;
  else if (hash != s->awaited_events)
    record(c,
           (struct trace_fault){TRACE_DIVERGENT_COPY, mark, TRACE_UNKNOWN, {0, c->first_arrival}});
}

// Follows a wait.
void TRACE(finish_copies)(control c, state s) {
  for (ulong number = s->first_copy; number < s->copies && c->arrivals == 0; number++) {
    global struct trace_copy *copy = copy_at(s, number);
    if (copy->is_awaited && !copy->is_done && copy->calls != group_size())
      record(c, (struct trace_fault){
                    TRACE_DIVERGENT_COPY, copy->mark, TRACE_UNKNOWN, {copy->calls, group_size()}});
    copy->is_done |= copy->is_awaited;
    s->first_copy += copy->is_done && number == s->first_copy;
  }
}

// Comes before each return of a kernel that has copies.
void TRACE(end_item)(control c, state s, item me) {
  for (ulong number = s->first_copy; number < me->copies; number++)
    if (!copy_at(s, number)->is_awaited)
      record(c, (struct trace_fault){TRACE_UNWAITED_COPY, copy_at(s, number)->mark, TRACE_UNKNOWN});
}
