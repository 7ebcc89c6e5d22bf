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
  TRACE_ITERATIONS_AFTER_FAULT = 1 << 24,
  // The size of the hash table of faults, which is a power of two.
  TRACE_FAULT_SLOTS = 256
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

// What the sanitizer knows of an object.
enum { TRACE_LOCAL = 1, TRACE_READ_ONLY = 2, TRACE_WRITE_ONLY = 4 };

// An argument or a variable. One for each follows the control block, with the arguments first, and
// then one of zeros for TRACE_UNKNOWN. Without the sanitizer, only the arguments have them.
struct trace_object {
  trace_word size;      // In bytes. An image has 1.
  trace_word extent[3]; // Of an image: columns, rows, and slices or layers.
  trace_word levels;
  trace_word samples;
  trace_word color;
  // Each pixel, or each so many bytes, has a word among the writers. With 0 there are none.
  trace_word unit;
  trace_word first_writer;

  // The rest is the sanitizer's. sanitize/shadow.h describes the shadow and the history.
  trace_word flags;
  trace_word channels; // A bit for each lane of a colour that an image stores.
  trace_word shadow;   // An offset into the buffer of shadows, or 0 if all of it has a value.
  trace_word history;  // An offset into the buffer of histories, or 0 if nothing can race.
  trace_word start;    // Where the object starts in the memory that the history covers.
  trace_word cell_shift;
  trace_word cell_words;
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
  TRACE_DIVIDED_BY_ZERO,
  // Only the sanitizer finds these.
  TRACE_FORBIDDEN_ACCESS, // Offset and size of the access.
  TRACE_RACE,             // Offset, the other access's record, and whether a barrier lacks a fence.
  TRACE_SAME_VALUE,       // As for a race, of two writes that store the same bytes.
  TRACE_UNINITIALIZED,    // Origin of the value.
  TRACE_DIVERGENT_COPY,   // Work-items that made the call, or 0 if its arguments differ.
  TRACE_UNWAITED_COPY,
  TRACE_INVALID_EVENT,
  TRACE_OTHER_FENCES // Mark of a work-item that gave a barrier other flags.
};

// The first of the faults that have one kind and one site. Races also share the other site.
struct trace_fault {
  trace_word kind; // 0 in a free slot.
  trace_word mark;
  trace_word object;
  trace_word details[5];
  trace_word other_site;
  trace_word count;
  trace_word order; // The number of slots that were taken before this one.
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

  // The barriers that have been passed, the work-items that wait at the next, and the first's mark.
  trace_word barriers;
  trace_word arrivals;
  trace_word first_arrival;

  // Set by a stray access or a divergent barrier, after which the launch has no meaning.
  trace_word is_astray;
  trace_word iterations_after_fault;
  trace_word fault_count;
  // Set if some faults found no slot, or the sanitizer ran out of room and so left out checks.
  trace_word is_incomplete;
  struct trace_fault faults[TRACE_FAULT_SLOTS];

  // For the sanitizer: the number of variables, and the sizes of the fields of a record.
  trace_word variables;
  trace_word item_bits;
  trace_word clock_bits;
  // The sizes of its tables of releases by work-item and by work-group: 0, or powers of two.
  trace_word item_slots;
  trace_word group_slots;
};

#endif
