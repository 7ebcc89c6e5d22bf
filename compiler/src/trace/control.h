// What a traced kernel and whoever launches it share. Valid C and OpenCL C.
#ifndef TRACE_CONTROL_H
#define TRACE_CONTROL_H

typedef unsigned long trace_word;

enum {
  // A mark is a site, shifted by this, and the linear id of a work-item.
  TRACE_ITEM_BITS = 40,
  // The most that one access takes, if it has a fixed size.
  TRACE_SCRATCH_BYTES = 256,
  // The object of a pointer that could not be followed to one.
  TRACE_UNKNOWN = 0xffffff
};

// An argument of the kernel. One for each follows the control block.
struct trace_object {
  trace_word address;
  trace_word size;      // In bytes.
  trace_word extent[3]; // Of an image: columns, rows, and slices or layers.
  // Each pixel, or each so many bytes, has a word among the writers. With 0 there are none.
  trace_word unit;
  trace_word first_writer;
};

// The first access outside an object.
struct trace_stray {
  trace_word count; // Of all of them.
  trace_word mark;
  trace_word object;
  trace_word length; // Of the object.
  trace_word size;   // Of the access, or 0 for a pixel.
  trace_word at[3];  // The offset in bytes or the coordinates, with a sign.
};

struct trace_control {
  // Takes the accesses that would stray.
  trace_word scratch[TRACE_SCRATCH_BYTES / 8];

  trace_word objects;
  trace_word mirrors_groups;
  trace_word mirrors_items;
  trace_word fused_sizes; // The sum of the sizes of the types in which a * b + c is fused.
  trace_word has_selection;
  trace_word answer_slots; // 0, or a power of two.
  trace_word log_capacity; // In words.

  // The addresses of the other buffers.
  //
  // `selection` has a byte for each work-item, which is 0 if it is to do nothing. `answers` is a
  // hash table with linear probing: a slot is a key, or 0, and the index of that call's results.
  // A writer is 0, or 1 more than the mark of the last write. `log` has each call's mark, key,
  // operands and results, with a word for each lane.
  trace_word selection;
  trace_word answers;
  trace_word writers;
  trace_word log;

  trace_word log_used;
  trace_word log_wanted;
  struct trace_stray stray;
};

#endif
