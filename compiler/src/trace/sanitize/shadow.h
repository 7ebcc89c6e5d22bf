// What the sanitizer keeps beside a kernel's memory. Valid C and OpenCL C. This follows control.h.
//
// The shadow of an object has a bit for each of its bits, which is set while that has no value.
//
// Its history has a cell for each 2^cell_shift bytes. A cell holds records of earlier accesses. A
// record has these fields, from the highest on: work-group, clock, local linear id and site. The
// first two are the access's time. The clock advances at each barrier, fence and release.
#ifndef TRACE_SHADOW_H
#define TRACE_SHADOW_H

enum {
  TRACE_SITE_BITS = 17,
  // An origin says where a value that is uninitialised was read. Its fields are 1 more than the
  // site, the low TRACE_SITE_BITS bits of the object, and an offset of this size.
  TRACE_OFFSET_BITS = 30,
  // The most asynchronous copies that are followed at once.
  TRACE_COPY_SLOTS = 1024,
  // The most cells of one write that are compared with what another work-item has written.
  TRACE_OVERWRITE_SLOTS = 128
};

// The words of a cell. An object has only as many as the kernel's accesses of it need.
enum {
  TRACE_LAST_WRITE,
  TRACE_READS, // Two records, from work-items that nothing orders.
  TRACE_ATOMIC_WRITES = TRACE_READS + 2,
  TRACE_COLOR = TRACE_ATOMIC_WRITES, // In an image: a hash of the colour that was written.
  // The time of the last release at this address, of any scope and of the device's.
  TRACE_RELEASED = TRACE_ATOMIC_WRITES + 2,
  TRACE_CELL_WORDS = TRACE_RELEASED + 2
};

// What a site does. A word of these for each site follows the objects.
enum {
  TRACE_WRITES = 1,
  TRACE_COPIES = 2,
  TRACE_ATOMIC = 4,
  TRACE_OBSERVES = 8,  // The kernel uses the value that it reads.
  TRACE_COMPARES = 16, // It only reads if the comparison fails.
  TRACE_ACQUIRES = 32,
  TRACE_RELEASES = 64,
  TRACE_IN_GROUP = 128, // Its scope is smaller than the device.
  // An atomic function of OpenCL C 1.x. That had no memory model, so a barrier serves as its fence.
  TRACE_LEGACY = 256,
  // Set as the kernel runs, on a plain read whose address a compare-exchange then checks.
  TRACE_GUESSES = 512
};

// Times are kept for global and for local memory, and for any scope and that of the device.
enum { TRACE_IN_GLOBAL, TRACE_IN_LOCAL };
enum { TRACE_ANY_SCOPE, TRACE_DEVICE_SCOPE };

// The time before which the accesses of a work-item or of a work-group have been released.
struct trace_release {
  trace_word before[2][2]; // By memory and by scope.
};

// A work-item's own state, in its private memory.
struct trace_item {
  // What the last access gave: the address of its shadow, the origin of what it read, and whether
  // it was of global memory.
  trace_word shadow;
  trace_word origin;
  trace_word is_output;

  trace_word id; // The local linear id.
  trace_word barriers;
  trace_word sub_group_barriers;
  trace_word copies;
  trace_word is_copier; // Whether it was the first to make its last call of an asynchronous copy.

  struct trace_release fenced; // What its next atomic write releases.
  // By scope: the times of the latest releases that it has read, and that it has acquired.
  trace_word seen[2];
  trace_word acquired[2];

  // Its last plain read of an object that has atomic accesses.
  trace_word read_address;
  trace_word read_site;
  // The atomic access that it is making, if that has a history.
  trace_word atomic_object;
  trace_word atomic_offset;
  trace_word atomic_address;
  trace_word atomic_size;
  trace_word atomic_value;
};

struct trace_copy {
  trace_word mark;      // Of the first work-item to call.
  trace_word arguments; // A hash.
  trace_word event;
  trace_word time;
  trace_word calls;
  trace_word is_awaited;
  trace_word is_done;
};

// A cell that a write shares with another work-item's, and the bytes that were there.
struct trace_overwrite {
  struct trace_fault fault;
  trace_word address;
  trace_word size;
  trace_word bytes[2];
};

// The start of the buffer of histories. The tables of releases follow.
struct trace_state {
  // These stand for the shadow of an object that has none, in a read and in a write.
  trace_word clean[TRACE_SCRATCH_BYTES / 8];
  trace_word sink[TRACE_SCRATCH_BYTES / 8];
  trace_word shadows; // The address of the buffer of shadows.

  // The rest is of the running work-group.
  trace_word start;
  trace_word now;
  trace_word has_overflowed; // Whether the clock has, so that races can no longer be told.
  trace_word barriers;
  trace_word last_barrier;
  // The mark of the first work-item to leave that barrier, and its flags.
  trace_word barrier_mark;
  trace_word barrier_flags;
  trace_word fenced[2]; // By memory: the time of the last barrier with that fence.
  // By scope: the latest release that any work-item has acquired, now and at the last barrier.
  trace_word acquired_by_any[2];
  trace_word acquired_by_all[2];
  struct trace_sub_group {
    trace_word barriers;
    trace_word fenced[2];
  } sub_groups[4096 / 16];

  trace_word first_copy; // The earliest that is not done.
  trace_word copies;
  trace_word awaited_events; // A hash.
  struct trace_copy copy_slots[TRACE_COPY_SLOTS];
  trace_word overwrites;
  struct trace_overwrite overwrite_slots[TRACE_OVERWRITE_SLOTS];
};

#endif
