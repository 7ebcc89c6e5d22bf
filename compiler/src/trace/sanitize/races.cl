// Compares each access with the history of its memory, and adds it there. This follows order.cl.

// One access, as it is compared with each of its cells.
struct visit {
  ulong mark, object, memory;
  ulong id;  // The work-item's, or that of a copy.
  ulong how; // The flags of the site.
  ulong offset;
  ulong record;
};

static global struct trace_object *described(control c, ulong object) {
  ulong number = object & (TRACE_UNSHARED - 1);
  if (number < TRACE_FIRST_VARIABLE)
    return objects(c) + number;
  number -= TRACE_FIRST_VARIABLE;
  return objects(c) + c->objects + (number < c->variables ? number : c->variables);
}

static global ulong *cell_at(state s, global const struct trace_object *of, ulong offset) {
  ulong index = (of->start + offset) >> of->cell_shift;
  return (global ulong *)((global uchar *)s + of->history) + index * of->cell_words;
}

__attribute__((always_inline)) static struct visit visit_of(control c, state s, item me, ulong mark,
                                                            ulong object, ulong offset, ulong how) {
  ulong id = how & TRACE_COPIES ? copier_id(c) : me->id;
  ulong memory = described(c, object)->flags & TRACE_LOCAL ? TRACE_IN_LOCAL : TRACE_IN_GLOBAL;
  ulong record = (s->now << c->item_bits | id) << TRACE_SITE_BITS | site_of(mark);
  return (struct visit){mark, object, memory, id, how, offset, record};
}

static struct trace_fault race_with(control c, state s, const private struct visit *v,
                                    ulong other) {
  bool lacks_fence = time_in(c, other) >= s->start && time_in(c, other) < s->last_barrier;
  return (struct trace_fault){
      TRACE_RACE, v->mark, v->object, {v->offset, other, lacks_fence}, site_in(other)};
}

// Reports a race with an access that nothing orders. Two atomic ones race only if the scope of
// either leaves out the other. `more` has flags that the other has beside those of its site.
__attribute__((noinline)) static void conflict(control c, state s, const private struct visit *v,
                                               ulong other, ulong more) {
  ulong theirs = site_flags(c)[site_in(other)] | more;
  bool is_out_of_scope = (v->how | theirs) & TRACE_IN_GROUP && time_in(c, other) < s->start;
  if (!(v->how & theirs & TRACE_ATOMIC) || is_out_of_scope)
    record(c, race_with(c, s, v, other));
}

#define IS_ORDERED(record) is_ordered(c, s, me, v->id, v->memory, record)

// Compares an access with a pair of records.
__attribute__((noinline)) static void compare_pair(control c, state s, item me,
                                                   const private struct visit *v,
                                                   global const ulong *pair, ulong more) {
  for (int n = 0; n < 2; n++)
    if (!IS_ORDERED(pair[n]))
      conflict(c, s, v, pair[n], more);
}

// Adds a record to a pair. The first stays while nothing orders it. So any later access that races
// with one of the accesses also races with one of the pair.
#define REMEMBER(pair) ((pair)[!IS_ORDERED((pair)[0])] = v->record)

__attribute__((always_inline)) static void read_cell(control c, state s, item me,
                                                     const private struct visit *v,
                                                     global ulong *cell, ulong words) {
  if (!IS_ORDERED(cell[TRACE_LAST_WRITE]))
    conflict(c, s, v, cell[TRACE_LAST_WRITE], 0);
  if (words == TRACE_CELL_WORDS)
    compare_pair(c, s, me, v, cell + TRACE_ATOMIC_WRITES, TRACE_ATOMIC);
  REMEMBER(cell + TRACE_READS);
}

static void update_cell(control c, state s, item me, const private struct visit *v,
                        global ulong *cell) {
  if (!IS_ORDERED(cell[TRACE_LAST_WRITE]))
    conflict(c, s, v, cell[TRACE_LAST_WRITE], 0);
  compare_pair(c, s, me, v, cell + TRACE_READS, 0);
  compare_pair(c, s, me, v, cell + TRACE_ATOMIC_WRITES, TRACE_ATOMIC);
  REMEMBER(cell + TRACE_ATOMIC_WRITES);
}

// Whether the work-item has taken a lock in this cell. OpenCL C 1.x has no atomic store, so the
// plain one that gives up the lock counts as one.
static bool holds_lock(control c, state s, item me, global const ulong *cell) {
  ulong last = later(cell[TRACE_ATOMIC_WRITES], cell[TRACE_ATOMIC_WRITES + 1]);
  const ulong exchanges = TRACE_LEGACY | TRACE_OBSERVES | TRACE_RELEASES;
  return time_in(c, last) >= s->start && id_in(c, last) == me->id &&
         last > cell[TRACE_LAST_WRITE] && (site_flags(c)[site_in(last)] & exchanges) == exchanges;
}

// Keeps the bytes that a write is about to replace, for `written` to compare.
__attribute__((noinline)) static void note_overwrite(control c, state s,
                                                     const private struct visit *v, ulong other,
                                                     ulong address, ulong size) {
  if (s->overwrites == TRACE_OVERWRITE_SLOTS)
    return;
  global struct trace_overwrite *slot = s->overwrite_slots + s->overwrites++;
  *slot = (struct trace_overwrite){race_with(c, s, v, other), address, size};
  for (ulong n = 0; n < size; n++)
    ((global uchar *)slot->bytes)[n] = ((global const uchar *)address)[n];
}

__attribute__((noinline)) static void settle_overwrites(control c, state s) {
  for (; s->overwrites != 0; s->overwrites--) {
    global struct trace_overwrite *slot = s->overwrite_slots + s->overwrites - 1;
    bool is_same = true;
    for (ulong n = 0; n < slot->size; n++)
      is_same &= ((global uchar *)slot->bytes)[n] == ((global const uchar *)slot->address)[n];
    slot->fault.kind = is_same ? TRACE_SAME_VALUE : TRACE_RACE;
    record(c, slot->fault);
  }
}

// Follows each write.
void INLINED(written)(control c, state s) {
  if (s->overwrites != 0)
    settle_overwrites(c, s);
}

// A write after another work-item's is not compared with the reads. Either it is a race already, or
// it changes nothing that they could see.
__attribute__((always_inline)) static void write_cell(control c, state s, item me,
                                                      private struct visit *v, global ulong *cell,
                                                      ulong words, ulong address, ulong size) {
  if (words == TRACE_CELL_WORDS && holds_lock(c, s, me, cell)) {
    v->how |= TRACE_ATOMIC;
    update_cell(c, s, me, v, cell);
    release(c, s, me, cell, TRACE_LEGACY | TRACE_RELEASES);
    return;
  }
  if (!IS_ORDERED(cell[TRACE_LAST_WRITE]))
    note_overwrite(c, s, v, cell[TRACE_LAST_WRITE], address, size);
  else if (words > TRACE_READS && cell[TRACE_READS] != 0)
    compare_pair(c, s, me, v, cell + TRACE_READS, 0);
  if (words == TRACE_CELL_WORDS)
    compare_pair(c, s, me, v, cell + TRACE_ATOMIC_WRITES, TRACE_ATOMIC);
  cell[TRACE_LAST_WRITE] = v->record;
}

static ulong value_at(ulong address, ulong size) {
  ulong value = 0;
  for (ulong n = 0; n < size && n < 8; n++)
    value = value << 8 | ((global const uchar *)address)[n];
  return value;
}

// An access of `size` bytes of an object that has a history. An atomic one is left to `atomic`.
__attribute__((noinline)) static void touch(control c, state s, item me, ulong mark, ulong object,
                                            ulong offset, ulong address, ulong size, ulong how) {
  if (s->has_overflowed)
    return;
  global const struct trace_object *of = described(c, object);
  const ulong words = of->cell_words, step = 1UL << of->cell_shift;
  if (how & TRACE_ATOMIC) {
    me->atomic_object = object, me->atomic_offset = offset, me->atomic_address = address;
    me->atomic_size = size, me->atomic_value = value_at(address, size);
    return;
  }
  if (words == TRACE_CELL_WORDS && !(how & TRACE_WRITES))
    me->read_address = address, me->read_site = site_of(mark);
  struct visit v = visit_of(c, s, me, mark, object, offset, how);
  global ulong *cell = cell_at(s, of, offset);
  for (ulong done = 0; done < size; done += step, v.offset += step, cell += words)
    if (how & TRACE_WRITES)
      write_cell(c, s, me, &v, cell, words, address + done,
                 size - done < step ? size - done : step);
    else
      read_cell(c, s, me, &v, cell, words);
}

// Follows an atomic access, when it is known whether a comparison failed. It is compared with the
// history before it acquires, as it would also run if the release came later.
void TRACE(atomic)(control c, state s, item me, ulong mark, ulong how) {
  const ulong size = me->atomic_size, object = me->atomic_object;
  if (size == 0)
    return;
  me->atomic_size = 0;
  if (how & TRACE_COMPARES && me->read_address == me->atomic_address)
    site_flags(c)[me->read_site] |= TRACE_GUESSES;
  me->read_address = 0;
  bool has_failed = how & TRACE_COMPARES && value_at(me->atomic_address, size) == me->atomic_value;
  bool writes = how & TRACE_WRITES && !has_failed;
  global const struct trace_object *of = described(c, object);
  struct visit v = visit_of(c, s, me, mark, object, me->atomic_offset, how);
  global ulong *first = cell_at(s, of, v.offset), *cell = first;
  for (ulong done = 0; done < size; done += 1UL << of->cell_shift, cell += TRACE_CELL_WORDS)
    if (writes)
      update_cell(c, s, me, &v, cell);
    else
      read_cell(c, s, me, &v, cell, TRACE_CELL_WORDS);
  if (how & TRACE_OBSERVES)
    observe(s, me, first, how);
  if (writes)
    release(c, s, me, first, how);
}

// An access of a pixel. `place` is what `pixel` gave, and `color` is a hash of what is written.
void TRACE(touch_pixel)(control c, state s, item me, ulong mark, ulong object, ulong place,
                        ulong how, ulong color) {
  global const struct trace_object *of = described(c, object);
  if (place == 0 || of->history == 0 || s->has_overflowed)
    return;
  struct visit own = visit_of(c, s, me, mark, object, place - 1, how);
  const private struct visit *v = &own;
  global ulong *cell = cell_at(s, of, place - 1);
  if (!(how & TRACE_WRITES))
    return read_cell(c, s, me, v, cell, of->cell_words);
  if (IS_ORDERED(cell[TRACE_LAST_WRITE])) {
    compare_pair(c, s, me, v, cell + TRACE_READS, 0);
  } else {
    struct trace_fault fault = race_with(c, s, v, cell[TRACE_LAST_WRITE]);
    fault.kind = cell[TRACE_COLOR] == color ? TRACE_SAME_VALUE : TRACE_RACE;
    record(c, fault);
  }
  cell[TRACE_LAST_WRITE] = v->record, cell[TRACE_COLOR] = color;
}
