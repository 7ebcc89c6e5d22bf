// What a traced kernel and whoever launches it share. Valid C and OpenCL C.
#ifndef TRACE_CONTROL_H
#define TRACE_CONTROL_H

typedef unsigned long trace_word;

enum {
  // A mark is a site, shifted by this, and the linear id of a work-item.
  TRACE_ITEM_BITS = 40,
  // The most that one access takes, if it has a fixed size.
  TRACE_SCRATCH_BYTES = 256,
  // After a fault a loop may never end, so work-items stop once the launch has made this many
  // further iterations.
  TRACE_ITERATIONS_AFTER_FAULT = 1 << 24
};

// An object is an argument or a variable. Its number is the argument's index, or the variable's
// plus TRACE_FIRST_VARIABLE, and has these flags.
enum {
  TRACE_FIRST_VARIABLE = 1 << 16,
  // It is private or constant, so no two work-items can race on it.
  TRACE_UNSHARED = 1 << 24,
  // The object of a pointer that leads to none.
  TRACE_UNKNOWN = TRACE_UNSHARED | 0xffffff
};

// The type of an image's colours.
enum { TRACE_FLOAT_COLOR = 1, TRACE_INT_COLOR, TRACE_UINT_COLOR };

// An argument of the kernel. One for each follows the control block.
struct trace_object {
  trace_word size;      // In bytes. An image has 1.
  trace_word extent[3]; // Of an image: columns, rows, and slices or layers.
  trace_word levels;
  trace_word samples;
  trace_word color;
  // Each pixel, or each so many bytes, has a word among the writers. With 0 there are none.
  trace_word unit;
  trace_word first_writer;
  // Set by a write. Accesses of an argument are only logged if it is set from the start.
  trace_word is_written;
};

// What a kernel can do wrong, with the `details` that each has.
enum {
  TRACE_OUTSIDE_OBJECT = 1, // Offset and size of the access, and size of the object.
  TRACE_OUTSIDE_MEMBER,     // Index, and length of an array within a struct.
  TRACE_MISSED_BARRIER,     // Work-items that came to the barrier, and size of the group.
  TRACE_OTHER_BARRIER,      // Mark of a work-item that waits at another barrier.
  TRACE_MISALIGNED,         // Offset and size of the access, and its alignment.
  TRACE_OUTSIDE_IMAGE,      // Column, row, slice or layer, level, and sample.
  TRACE_SAMPLED_OUTSIDE,    // Bits of three float coordinates, and of the sampler.
  TRACE_UNSUITED_SAMPLER,   // Bits of the sampler, and whether the coordinates are integers.
  TRACE_UNSUITED_COLOR,     // Type of the builtin's colour.
  TRACE_DIVIDED_BY_ZERO
};

// The first of some faults.
struct trace_fault {
  trace_word kind;  // 0 if there was none.
  trace_word count; // Of those of this kind.
  trace_word mark;
  trace_word object;
  trace_word details[5];
};

// An entry in the log of accesses. A wait has only its mark.
struct trace_event {
  trace_word mark;
  trace_word object;
  trace_word offset;
  trace_word size;
  trace_word changes_nothing; // Whether a write stored the bytes that were there.
};

struct trace_control {
  // Takes the accesses that would stray.
  trace_word scratch[TRACE_SCRATCH_BYTES / 8];

  trace_word objects;
  trace_word reverses_groups;
  trace_word reverses_items;
  trace_word fused_sizes; // The sum of the sizes of the types in which a * b + c is fused.
  trace_word has_selection;
  trace_word answer_slots; // 0, or a power of two.
  trace_word log_capacity; // In words.
  // If this is not 0, the log takes so many events, from number `first_event` on, and no calls.
  trace_word event_capacity;
  trace_word first_event;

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
  trace_word events; // All that there were, logged or not.
  // The address of the write that was logged last, if it is yet to be made, and a hash of the bytes
  // that it replaces.
  trace_word pending_write;
  trace_word replaced_bytes;

  // The barriers that have been passed, the work-items that wait at the next, and the first's mark.
  trace_word barriers;
  trace_word arrivals;
  trace_word first_arrival;

  // A stray access or a divergent barrier, after which the launch has no meaning.
  struct trace_fault fault;
  trace_word iterations_after_fault;
  // What OpenCL leaves undefined and clforge's CPUs define, such as a read outside an image.
  struct trace_fault unportable;
  // An integer division whose value is unspecified.
  struct trace_fault division;
};

#endif
