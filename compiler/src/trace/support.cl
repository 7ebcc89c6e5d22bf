// What a traced kernel calls. It runs on one thread, so nothing here is atomic.
#define TRACE(name) __attribute__((noinline)) __clforge_trace_##name

typedef global struct trace_control *control;

static global struct trace_object *objects(control c) {
  return (global struct trace_object *)(c + 1);
}

// In a mirrored run each work-item does the work of another, which reverses their order. A last
// group that is smaller stays the last.
ulong __clforge_trace_get_group_id(control c, uint d) {
  ulong id = get_group_id(d), whole = get_global_size(d) / get_enqueued_local_size(d);
  return c->mirrors_groups && id < whole ? whole - 1 - id : id;
}

ulong __clforge_trace_get_local_id(control c, uint d) {
  return c->mirrors_items ? get_local_size(d) - 1 - get_local_id(d) : get_local_id(d);
}

static ulong position(control c, uint d) {
  return __clforge_trace_get_group_id(c, d) * get_enqueued_local_size(d) +
         __clforge_trace_get_local_id(c, d);
}

ulong __clforge_trace_get_global_id(control c, uint d) {
  return get_global_offset(d) + position(c, d);
}

ulong __clforge_trace_get_global_linear_id(control c) {
  return (position(c, 2) * get_global_size(1) + position(c, 1)) * get_global_size(0) +
         position(c, 0);
}

ulong __clforge_trace_get_local_linear_id(control c) {
  ulong id = 0;
  for (int d = 2; d >= 0; d--)
    id = id * get_local_size(d) + __clforge_trace_get_local_id(c, d);
  return id;
}

// Whether this work-item is to run.
ulong TRACE(begin)(control c, ulong item, ulong selection, ulong answers, ulong writers,
                   ulong log) {
  c->selection = selection, c->answers = answers, c->writers = writers, c->log = log;
  return !c->has_selection || ((global uchar *)selection)[item];
}

// Notes where an argument is, and gives its size.
ulong TRACE(argument)(control c, ulong index, ulong address) {
  objects(c)[index].address = address;
  return objects(c)[index].size;
}

// The argument that has this address, or holds it.
ulong TRACE(find)(control c, ulong address) {
  for (ulong index = 0; index < c->objects; index++)
    if (address - objects(c)[index].address < max(objects(c)[index].size, 1UL))
      return index;
  return TRACE_UNKNOWN;
}

static void stray(control c, struct trace_stray access) {
  if (c->stray.count == 0)
    c->stray = access;
  c->stray.count++;
}

static void note_writer(control c, ulong object, ulong unit, ulong mark) {
  ((global ulong *)c->writers)[objects(c)[object].first_writer + unit] = mark + 1;
}

// An access of `count` elements of `size` bytes, `stride` elements apart, in an object of `length`
// bytes at `base`. Gives 0 if it is inside, and otherwise the way to the scratch memory.
ulong TRACE(access)(control c, ulong mark, ulong object, ulong base, ulong length, ulong address,
                    ulong size, ulong count, ulong stride, ulong is_write) {
  if (count == 0)
    return 0;
  ulong offset = address - base, span = mad_sat(mad_sat(count - 1, stride, 1UL), size, 0UL);
  if (offset > length || span > length - offset) {
    stray(c, (struct trace_stray){0, mark, object, length, span, {offset}});
    return (ulong)c->scratch - address;
  }
  if (object == TRACE_UNKNOWN)
    object = __clforge_trace_find(c, address);
  if (is_write && object < c->objects && objects(c)[object].unit != 0) {
    const struct trace_object o = objects(c)[object];
    for (ulong n = 0, first = address - o.address; n < count; n++, first += stride * size)
      for (ulong unit = first / o.unit; unit * o.unit < min(first + size, o.size); unit++)
        note_writer(c, object, unit, mark);
  }
  return 0;
}

// An access of a pixel of the first level, with no sampler.
void TRACE(pixel)(control c, ulong mark, ulong object, ulong x, ulong y, ulong z, ulong is_write) {
  if (object >= c->objects)
    return;
  const struct trace_object o = objects(c)[object];
  if (x >= o.extent[0] || y >= o.extent[1] || z >= o.extent[2])
    stray(c, (struct trace_stray){0, mark, object, 0, 0, {x, y, z}});
  else if (is_write && o.unit != 0)
    note_writer(c, object, (z * o.extent[1] + y) * o.extent[0] + x, mark);
}

ulong TRACE(fuses)(control c, ulong size) { return c->fused_sizes & size; }

// `words` has a call's operands and then its results, which give way to an answer if there is one.
void TRACE(call)(control c, ulong mark, ulong address, ulong operands, ulong results) {
private
  ulong *words = (private ulong *)address;
  ulong key = (mark >> TRACE_ITEM_BITS) + 1;
  // Each step is a bijection that spreads every bit over the others.
  for (ulong n = 0; n <= operands; n++) {
    key *= 0x9e3779b97f4a7c15UL, key ^= key >> 32;
    key *= 0x9e3779b97f4a7c15UL, key ^= key >> 29;
    key += n < operands ? words[n] : 0;
  }
  key = max(key, 1UL);

  global const ulong *answers = (global const ulong *)c->answers;
  for (ulong at = key; c->answer_slots != 0; at++) {
    global const ulong *slot = answers + 2 * (at & (c->answer_slots - 1));
    for (ulong n = 0; n < results && slot[0] == key; n++)
      words[operands + n] = answers[slot[1] + n];
    if (slot[0] == key || slot[0] == 0)
      break;
  }

  c->log_wanted += 2 + operands + results;
  if (c->log_wanted <= c->log_capacity) {
    global ulong *entry = (global ulong *)c->log + c->log_used;
    entry[0] = mark, entry[1] = key;
    for (ulong n = 0; n < operands + results; n++)
      entry[2 + n] = words[n];
    c->log_used = c->log_wanted;
  }
}
