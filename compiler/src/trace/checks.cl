// The checks of a traced kernel's accesses and barriers. This follows support.cl.

static ulong site_of(ulong mark) { return mark >> TRACE_ITEM_BITS; }

__attribute__((noinline)) static void record(control c, struct trace_fault fault) {
  c->is_astray |= fault.kind <= TRACE_OTHER_BARRIER;
  ulong at = site_of(fault.mark) * 29 + fault.other_site * 7 + fault.kind;
  for (ulong n = 0; n < TRACE_FAULT_SLOTS; n++) {
    global struct trace_fault *slot = c->faults + (at + n) % TRACE_FAULT_SLOTS;
    if (slot->kind == 0)
      *slot = fault, slot->order = c->fault_count++;
    if (slot->kind == fault.kind && site_of(slot->mark) == site_of(fault.mark) &&
        slot->other_site == fault.other_site) {
      slot->count++;
      return;
    }
  }
  c->is_incomplete = 1;
}

// Whether a work-item may start another iteration of a loop.
ulong INLINED(may_iterate)(control c) {
  return !c->is_astray || ++c->iterations_after_fault < TRACE_ITERATIONS_AFTER_FAULT;
}

void TRACE(divide)(control c, ulong mark, ulong by_zero) {
  if (by_zero)
    record(c, (struct trace_fault){TRACE_DIVIDED_BY_ZERO, mark});
}

// Memory.

struct bounds {
  ulong object, base, length;
  ulong shadow; // The address of a private variable's shadow, if the kernel is sanitized.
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

// Whether `span` bytes from `address` on are within an object. If they are not, that is a fault.
static bool is_inside(control c, ulong mark, struct bounds of, ulong address, ulong span,
                      ulong alignment) {
  ulong offset = address - of.base;
  if (offset > of.length || span > of.length - offset) {
    record(c,
           (struct trace_fault){TRACE_OUTSIDE_OBJECT, mark, of.object, {offset, span, of.length}});
    return false;
  }
  // Where a variable lies is no fault of the kernel's, and a kernel may align an address itself.
  if ((offset & (alignment - 1)) != 0 && (address & (alignment - 1)) != 0)
    record(c, (struct trace_fault){TRACE_MISALIGNED, mark, of.object, {offset, span, alignment}});
  return true;
}

// The bytes from the first to the last of `count` elements of `size` bytes, `stride` elements
// apart.
static ulong span_of(ulong size, ulong count, ulong stride) {
  ulong last, span;
  bool overflows = __builtin_mul_overflow(count - 1, stride, &last) || last == ULONG_MAX ||
                   __builtin_mul_overflow(last + 1, size, &span);
  return overflows ? ULONG_MAX : span;
}

// An access of such elements in an object of `length` bytes at `base`. Gives 0 if it is inside, and
// otherwise the way to the scratch memory.
ulong TRACE(access)(control c, ulong mark, ulong object, ulong base, ulong length, ulong address,
                    ulong size, ulong count, ulong stride, ulong alignment, ulong is_write) {
  if (count == 0)
    return 0;
  const struct bounds of = {object, base, length};
  if (!is_inside(c, mark, of, address, span_of(size, count, stride), alignment))
    return (ulong)c->scratch - address;
  ulong bytes = is_write && object < c->objects ? objects(c)[object].unit : 0;
  for (ulong n = 0, first = address - base; bytes != 0 && n < count; n++, first += stride * size)
    for (ulong unit = first / bytes; unit * bytes < first + size; unit++)
      note_writer(c, object, unit, mark);
  return 0;
}

// An access of an element of an array within a struct or another array. `detour` is what `access`
// gave, as an access that strays from the whole object is one fault.
void INLINED(member)(control c, ulong mark, ulong object, ulong index, ulong length, ulong detour) {
  if (index >= length && detour == 0)
    record(c, (struct trace_fault){TRACE_OUTSIDE_MEMBER, mark, object, {index, length}});
}

// Images.

static bool is_image(control c, ulong object) {
  return object < c->objects && objects(c)[object].color != 0;
}

static void check_color(control c, ulong mark, ulong object, ulong color) {
  if (color != objects(c)[object].color)
    record(c, (struct trace_fault){TRACE_UNSUITED_COLOR, mark, object, {color}});
}

// An access of a pixel, with no sampler. Gives 1 more than its index in the first level, or else 0.
ulong TRACE(pixel)(control c, ulong mark, ulong object, ulong color, ulong dimensions, ulong x,
                   ulong y, ulong z, ulong level, ulong sample, ulong is_write) {
  if (!is_image(c, object))
    return 0;
  check_color(c, mark, object, color);
  global struct trace_object *image = objects(c) + object;
  const ulong at[] = {x, y, z};
  bool is_within = level < image->levels && sample < image->samples;
  for (ulong axis = 0; axis < 3; axis++)
    is_within &= at[axis] < max(image->extent[axis] >> (axis < dimensions ? level : 0), 1UL);
  if (!is_within) {
    record(c, (struct trace_fault){TRACE_OUTSIDE_IMAGE, mark, object, {x, y, z, level, sample}});
    return 0;
  }
  ulong index = (z * image->extent[1] + y) * image->extent[0] + x;
  if (is_write && image->unit != 0)
    note_writer(c, object, index, mark);
  return level == 0 ? index + 1 : 0;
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
    record(c, (struct trace_fault){
                  TRACE_UNSUITED_SAMPLER, mark, object, {sampler, has_integer_coordinates}});
    return;
  }
  const ulong at[] = {x, y, z};
  bool is_within = true;
  for (ulong axis = 0; axis < dimensions; axis++) {
    float size = (float)objects(c)[object].extent[axis];
    float u = as_float((uint)at[axis]) * (is_normalized && !repeats ? size : 1.0f);
    // Within half a pixel of an edge, a linear filter takes a pixel beyond it. A weight below 2^-9
    // may be only the rounding of a normalised coordinate.
    const float margin = 0.5f - 0x1p-9f;
    if (mode == CLK_ADDRESS_NONE)
      is_within &= is_linear ? u >= margin && u <= size - margin : u >= 0 && u < size;
    if (repeats)
      is_within &= __builtin_isfinite(u);
  }
  if (!is_within)
    record(c, (struct trace_fault){TRACE_SAMPLED_OUTSIDE, mark, object, {x, y, z, sampler}});
}

// Barriers. One work-group runs at a time, and no work-item leaves a barrier until each has come
// to it or ended.

// Gives what `leave` takes, or 0 if others wait at another barrier. The work-item must then end.
ulong TRACE(arrive)(control c, ulong mark) {
  if (c->arrivals == 0)
    c->first_arrival = mark;
  if (site_of(mark) != site_of(c->first_arrival)) {
    record(c, (struct trace_fault){TRACE_OTHER_BARRIER, mark, 0, {c->first_arrival}});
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
      record(c,
             (struct trace_fault){TRACE_MISSED_BARRIER, c->first_arrival, 0, {c->arrivals, all}});
    c->barriers++, c->arrivals = 0;
  }
}
