// The checks of a traced kernel's accesses and barriers. This follows support.cl.

static void record(global struct trace_fault *first, struct trace_fault fault) {
  if (first->kind == 0)
    *first = fault;
  first->count += first->kind == fault.kind;
}

// Whether a work-item may start another iteration of a loop.
ulong TRACE(may_iterate)(control c) {
  return c->fault.kind == 0 || ++c->iterations_after_fault < TRACE_ITERATIONS_AFTER_FAULT;
}

void TRACE(divide)(control c, ulong mark, ulong by_zero) {
  if (by_zero)
    record(&c->division, (struct trace_fault){TRACE_DIVIDED_BY_ZERO, 0, mark});
}

// The log of accesses.

static global struct trace_event *last_event(control c) {
  return (global struct trace_event *)c->log + (c->events - 1 - c->first_event);
}

// Gives whether the event is among those that the log takes.
static bool log_event(control c, struct trace_event event) {
  bool is_logged = c->events++ - c->first_event < c->event_capacity;
  if (is_logged)
    *last_event(c) = event;
  return is_logged;
}

static ulong hash_of(ulong address, ulong size) {
  ulong hash = 0;
  for (ulong n = 0; n < size; n++)
    hash = (rotate(hash, 23UL) ^ ((global uchar *)address)[n]) * 0x9e3779b97f4a7c15UL;
  return hash;
}

// Follows a write, to learn whether it changed anything.
void TRACE(written)(control c) {
  if (c->pending_write != 0)
    last_event(c)->changes_nothing =
        hash_of(c->pending_write, last_event(c)->size) == c->replaced_bytes;
  c->pending_write = 0;
}

static bool may_race(control c, ulong object) {
  return object < c->objects ? objects(c)[object].is_written : !(object & TRACE_UNSHARED);
}

// Memory.

struct bounds {
  ulong object, base, length;
};

// The entry of a table of all objects that an access of `address` is held to, if its pointer was
// derived from the address `origin`. An origin may be the end of its object, and so the start of
// another. The table has one more entry than `count`, for an access that leads to no object.
ulong TRACE(locate)(control c, ulong table, ulong count, ulong origin, ulong address) {
  const private struct bounds *entries = (const private struct bounds *)table;
  ulong by_origin = count, by_address = count;
  for (ulong n = 0; n < count; n++) {
    ulong from_base = origin - entries[n].base, length = entries[n].length;
    bool holds_address = address - entries[n].base < length;
    if (from_base <= length && holds_address)
      return (ulong)(entries + n);
    if (from_base < length || (from_base == length && by_origin == count))
      by_origin = n;
    if (holds_address)
      by_address = n;
  }
  return (ulong)(entries + (by_origin < count ? by_origin : by_address));
}

static void note_writer(control c, ulong object, ulong unit, ulong mark) {
  ((global ulong *)c->writers)[objects(c)[object].first_writer + unit] = mark + 1;
}

// An access of `count` elements of `size` bytes, `stride` elements apart, in an object of `length`
// bytes at `base`. Gives 0 if it is inside, and otherwise the way to the scratch memory.
ulong TRACE(access)(control c, ulong mark, ulong object, ulong base, ulong length, ulong address,
                    ulong size, ulong count, ulong stride, ulong alignment, ulong is_write) {
  c->pending_write = 0;
  if (count == 0)
    return 0;
  ulong offset = address - base, span = mad_sat(mad_sat(count - 1, stride, 1UL), size, 0UL);
  if (offset > length || span > length - offset) {
    record(&c->fault,
           (struct trace_fault){TRACE_OUTSIDE_OBJECT, 0, mark, object, {offset, span, length}});
    return (ulong)c->scratch - address;
  }
  // Where a variable lies is no fault of the kernel's, and a kernel may align an address itself.
  if ((offset & (alignment - 1)) != 0 && (address & (alignment - 1)) != 0)
    record(&c->unportable,
           (struct trace_fault){TRACE_MISALIGNED, 0, mark, object, {offset, span, alignment}});

  // An event has no gaps, so the strided side of a copy is left out.
  if (c->event_capacity != 0 && may_race(c, object) && stride == 1 &&
      log_event(c, (struct trace_event){mark, object, offset, span}) && is_write)
    c->pending_write = address, c->replaced_bytes = hash_of(address, span);
  if (is_write && object < c->objects) {
    objects(c)[object].is_written = 1;
    ulong bytes = objects(c)[object].unit;
    for (ulong n = 0, first = offset; bytes != 0 && n < count; n++, first += stride * size)
      for (ulong unit = first / bytes; unit * bytes < first + size; unit++)
        note_writer(c, object, unit, mark);
  }
  return 0;
}

// An access of an element of an array that is a member of a struct.
void TRACE(member)(control c, ulong mark, ulong object, ulong index, ulong length) {
  if (index >= length)
    record(&c->fault, (struct trace_fault){TRACE_OUTSIDE_MEMBER, 0, mark, object, {index, length}});
}

// Images.

static bool is_image(control c, ulong object) {
  return object < c->objects && objects(c)[object].color != 0;
}

static void check_color(control c, ulong mark, ulong object, ulong color) {
  if (color != objects(c)[object].color)
    record(&c->unportable, (struct trace_fault){TRACE_UNSUITED_COLOR, 0, mark, object, {color}});
}

// An access of a pixel, with no sampler.
void TRACE(pixel)(control c, ulong mark, ulong object, ulong color, ulong dimensions, ulong x,
                  ulong y, ulong z, ulong level, ulong sample, ulong is_write) {
  if (!is_image(c, object))
    return;
  check_color(c, mark, object, color);
  global struct trace_object *image = objects(c) + object;
  const ulong at[] = {x, y, z};
  bool is_inside = level < image->levels && sample < image->samples;
  for (ulong axis = 0; axis < 3; axis++)
    is_inside &= at[axis] < max(image->extent[axis] >> (axis < dimensions ? level : 0), 1UL);
  if (!is_inside) {
    record(&c->unportable,
           (struct trace_fault){TRACE_OUTSIDE_IMAGE, 0, mark, object, {x, y, z, level, sample}});
    return;
  }
  ulong index = (z * image->extent[1] + y) * image->extent[0] + x;
  if (c->event_capacity != 0 && may_race(c, object) && level == 0)
    log_event(c, (struct trace_event){mark, object, 4 * index, 4});
  image->is_written |= is_write;
  if (is_write && image->unit != 0)
    note_writer(c, object, index, mark);
}

// A read with a sampler. Each coordinate is the bits of a float. A layer is always clamped.
void TRACE(sample)(control c, ulong mark, ulong object, ulong color, ulong dimensions, ulong x,
                   ulong y, ulong z, ulong sampler, ulong has_integer_coordinates) {
  if (!is_image(c, object))
    return;
  check_color(c, mark, object, color);
  ulong mode = sampler & (CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT);
  bool repeats = mode == CLK_ADDRESS_REPEAT || mode == CLK_ADDRESS_MIRRORED_REPEAT;
  bool is_normalized = sampler & CLK_NORMALIZED_COORDS_TRUE;
  bool is_linear = sampler & CLK_FILTER_LINEAR;
  if ((has_integer_coordinates && (is_normalized || is_linear)) || (repeats && !is_normalized) ||
      (is_linear && color != TRACE_FLOAT_COLOR)) {
    record(&c->unportable,
           (struct trace_fault){
               TRACE_UNSUITED_SAMPLER, 0, mark, object, {sampler, has_integer_coordinates}});
    return;
  }
  const ulong at[] = {x, y, z};
  bool is_inside = true;
  for (ulong axis = 0; axis < dimensions; axis++) {
    float size = objects(c)[object].extent[axis];
    float u = as_float((uint)at[axis]) * (is_normalized && !repeats ? size : 1.0f);
    // Within half a pixel of an edge, a linear filter takes a pixel beyond it. A weight below 2^-9
    // may be only the rounding of a normalised coordinate.
    const float margin = 0.5f - 0x1p-9f;
    if (mode == CLK_ADDRESS_NONE)
      is_inside &= is_linear ? u >= margin && u <= size - margin : u >= 0 && u < size;
    if (repeats)
      is_inside &= __builtin_isfinite(u);
  }
  if (!is_inside)
    record(&c->unportable,
           (struct trace_fault){TRACE_SAMPLED_OUTSIDE, 0, mark, object, {x, y, z, sampler}});
}

// Barriers. One work-group runs at a time, and no work-item leaves a barrier until each has come
// to it or ended.

// Gives what `leave` takes, or 0 if others wait at another barrier. The work-item must then end.
ulong TRACE(arrive)(control c, ulong mark) {
  if (c->arrivals == 0)
    c->first_arrival = mark;
  if (mark >> TRACE_ITEM_BITS != c->first_arrival >> TRACE_ITEM_BITS) {
    record(&c->fault, (struct trace_fault){TRACE_OTHER_BARRIER, 0, mark, 0, {c->first_arrival}});
    return 0;
  }
  c->arrivals++;
  return c->barriers + 1;
}

// The first work-item to leave a barrier counts those that came.
void TRACE(leave)(control c, ulong barrier) {
  if (barrier == c->barriers + 1) {
    ulong all = get_local_size(0) * get_local_size(1) * get_local_size(2);
    if (c->arrivals != all)
      record(&c->fault, (struct trace_fault){
                            TRACE_MISSED_BARRIER, 0, c->first_arrival, 0, {c->arrivals, all}});
    if (c->event_capacity != 0)
      log_event(c, (struct trace_event){c->first_arrival});
    c->barriers++, c->arrivals = 0;
  }
}

void TRACE(leave_sub_group)(control c, ulong mark) {
  if (c->event_capacity != 0)
    log_event(c, (struct trace_event){mark});
}
