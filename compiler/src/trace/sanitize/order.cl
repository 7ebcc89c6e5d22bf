// Decides whether one access happens before another. This follows checks.cl and shadow.h.
//
// Barriers order accesses exactly as their fence flags say. For atomic operations there are only
// times, and no vector clocks: an access happens before another if its work-item or its work-group
// has released it, and the other has acquired some later release. That finds no race that is none.

typedef global struct trace_state *state;
typedef private struct trace_item *item;

static global ulong *site_flags(control c) {
  return (global ulong *)(objects(c) + c->objects + c->variables + 1);
}

static ulong site_in(ulong record) { return record & ((1 << TRACE_SITE_BITS) - 1); }

static ulong time_in(control c, ulong record) { return record >> (TRACE_SITE_BITS + c->item_bits); }

static ulong id_in(control c, ulong record) {
  return record >> TRACE_SITE_BITS & ((1UL << c->item_bits) - 1);
}

// An asynchronous copy has an id of its own, which no work-item has.
static ulong copier_id(control c) { return (1UL << c->item_bits) - 1; }

static ulong group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

static ulong tick(control c, state s) {
  if ((s->now + 1) >> c->clock_bits == s->now >> c->clock_bits)
    return ++s->now;
  s->has_overflowed = c->is_incomplete = 1;
  return s->now;
}

// Work-items that share a slot seem to have released more, which can only hide a race.
static global struct trace_release *released_by_item(control c, state s, ulong time, ulong id) {
  ulong index = (time >> c->clock_bits << c->item_bits) + id;
  return (global struct trace_release *)(s + 1) + (index & (c->item_slots - 1));
}

static global struct trace_release *released_by_group(control c, state s, ulong time) {
  ulong index = time >> c->clock_bits & (c->group_slots - 1);
  return (global struct trace_release *)(s + 1) + c->item_slots + index;
}

static ulong later(ulong a, ulong b) { return a > b ? a : b; }

__attribute__((noinline)) static bool is_released_to(control c, state s, item me, ulong memory,
                                                     ulong time, ulong id) {
  ulong scope = time >= s->start ? TRACE_ANY_SCOPE : TRACE_DEVICE_SCOPE;
  return later(me->acquired[scope], s->acquired_by_all[scope]) > time &&
         (released_by_item(c, s, time, id)->before[memory][scope] > time ||
          released_by_group(c, s, time)->before[memory][scope] > time);
}

__attribute__((noinline)) static bool is_copy_done(state s, ulong time) {
  for (ulong n = s->first_copy; n < s->copies; n++)
    if (s->copy_slots[n % TRACE_COPY_SLOTS].time == time)
      return s->copy_slots[n % TRACE_COPY_SLOTS].is_done;
  return true;
}

// Whether the access of a record happens before what the work-item `id` does now.
__attribute__((always_inline)) static bool is_ordered(control c, state s, item me, ulong id,
                                                      ulong memory, ulong record) {
  ulong time = time_in(c, record), other = id_in(c, record);
  if (time >= s->start) {
    if (other == copier_id(c))
      return is_copy_done(s, time);
    if (other == id || time < s->fenced[memory])
      return true;
    if (other / 16 == id / 16 && id != copier_id(c) && time < s->sub_groups[id / 16].fenced[memory])
      return true;
  } else if (record == 0 || memory == TRACE_IN_LOCAL) {
    return true;
  }
  return c->item_slots != 0 && is_released_to(c, s, me, memory, time, other);
}

static bool fences(ulong flags, ulong memory) {
  return flags & (memory == TRACE_IN_LOCAL ? CLK_LOCAL_MEM_FENCE
                                           : CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE);
}

// Follows a barrier. The first work-item to leave it advances the clock for all.
void TRACE(fence_group)(control c, state s, item me, ulong flags, ulong mark) {
  if (++me->barriers <= s->barriers) {
    if (flags != s->barrier_flags && !c->is_astray)
      record(c, (struct trace_fault){TRACE_OTHER_FENCES, mark, TRACE_UNKNOWN, {s->barrier_mark}});
    return;
  }
  s->barrier_mark = mark, s->barrier_flags = flags;
  s->barriers++, s->last_barrier = tick(c, s);
  for (int n = 0; n < 2; n++) {
    s->fenced[n] = fences(flags, n) ? s->now : s->fenced[n];
    s->acquired_by_all[n] = s->acquired_by_any[n];
  }
}

void TRACE(fence_sub_group)(control c, state s, item me, ulong flags) {
  global struct trace_sub_group *own = s->sub_groups + me->id / 16;
  if (++me->sub_group_barriers <= own->barriers)
    return;
  own->barriers++, tick(c, s);
  for (int memory = 0; memory < 2; memory++)
    own->fenced[memory] = fences(flags, memory) ? s->now : own->fenced[memory];
}

static int scopes_of(ulong how) { return how & TRACE_IN_GROUP ? 1 : 2; }

static void acquire(state s, item me, ulong how) {
  for (int scope = 0; scope < scopes_of(how); scope++) {
    me->acquired[scope] = later(me->acquired[scope], me->seen[scope]);
    s->acquired_by_any[scope] = later(s->acquired_by_any[scope], me->seen[scope]);
  }
}

// A fence of one work-item. `how` has the flags of a site.
void TRACE(fence)(control c, state s, item me, ulong flags, ulong how) {
  if (how & TRACE_ACQUIRES)
    acquire(s, me, how);
  if (!(how & TRACE_RELEASES) || c->item_slots == 0)
    return;
  tick(c, s);
  for (int memory = 0; memory < 2; memory++)
    for (int scope = 0; scope < scopes_of(how) && fences(flags, memory); scope++)
      me->fenced.before[memory][scope] = s->now;
}

// An atomic read of a cell, whose value the kernel uses.
static void observe(state s, item me, global const ulong *cell, ulong how) {
  for (int scope = 0; scope < scopes_of(how); scope++)
    me->seen[scope] = later(me->seen[scope], cell[TRACE_RELEASED + scope]);
  if (how & TRACE_ACQUIRES)
    acquire(s, me, how);
}

// An atomic write of a cell. It releases what the work-item has fenced, and what its work-group did
// before a barrier that the fence follows.
static void release(control c, state s, item me, global ulong *cell, ulong how) {
  if (how & TRACE_RELEASES)
    __clforge_trace_fence(c, s, me, CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE,
                          how & ~TRACE_ACQUIRES);
  for (int scope = 0; scope < scopes_of(how); scope++)
    for (int memory = 0; memory < 2; memory++) {
      ulong own = me->fenced.before[memory][scope];
      ulong shared = how & TRACE_LEGACY || own >= s->fenced[memory] ? s->fenced[memory] : 0;
      if (own != 0)
        released_by_item(c, s, s->now, me->id)->before[memory][scope] = own;
      if (shared != 0)
        released_by_group(c, s, s->now)->before[memory][scope] = shared;
      if (own != 0 || shared != 0)
        cell[TRACE_RELEASED + scope] = s->now;
    }
}
