// What a traced kernel calls. It runs on one thread, so nothing here is atomic.
#define TRACE(name) __attribute__((noinline)) __clforge_trace_##name
#define INLINED(name) __attribute__((always_inline)) __clforge_trace_##name

typedef global struct trace_control *control;

static global struct trace_object *objects(control c) {
  return (global struct trace_object *)(c + 1);
}

// In a mirrored run each work-item does the work of another, which reverses their order. A last
// group that is smaller stays the last.
ulong __clforge_trace_get_group_id(control c, uint d) {
  ulong id = get_group_id(d), whole = get_global_size(d) / get_enqueued_local_size(d);
  return c->reverses_groups && id < whole ? whole - 1 - id : id;
}

ulong __clforge_trace_get_local_id(control c, uint d) {
  return c->reverses_items ? get_local_size(d) - 1 - get_local_id(d) : get_local_id(d);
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

ulong TRACE(size_of_argument)(control c, ulong index) { return objects(c)[index].size; }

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
