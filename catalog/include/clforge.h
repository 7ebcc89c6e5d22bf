// The interface between the clforge library and whatever runs its kernels. Valid C and OpenCL C.
#ifndef CLFORGE_H
#define CLFORGE_H

// Every target is LP64. These spellings need no system header.
typedef unsigned int clforge_u32;
typedef unsigned long clforge_u64;

// An index space, and what else a whole launch shares. An unused dimension has size 1 and offset 0.
struct clforge_range {
  clforge_u64 dimensions;
  clforge_u64 global_offset[3];
  clforge_u64 global_size[3];
  clforge_u64 local_size[3];     // As enqueued. The last group of a dimension may be smaller.
  clforge_u64 local_memory_size; // In bytes, for to_local.
  clforge_u64 print_buffer;      // The address of one, or 0 if printf is to fail.
};

// Where printf leaves its calls. `capacity` bytes follow, and the other two start at 0. A call is
// pieces, each a clforge_u32 size and that many bytes: the number of arguments, the format, and
// each argument. That of a %s is its text.
struct clforge_print_buffer {
  clforge_u64 capacity;
  clforge_u64 used;
  clforge_u64 lost_calls;
};

// The work-item that is running. An unused dimension has size 1 and id 0. A GPU knows its own ids,
// and reads only the range, and in `group_id` the first work-group of the running grid.
struct clforge_work_item {
  struct clforge_range range;
  clforge_u64 group_id[3];
  clforge_u64 local_id[3];
  // For to_global, to_local and to_private: the address of all the group's local memory, and one on
  // the work-item's stack that is above all its private memory.
  clforge_u64 local_memory;
  clforge_u64 private_end;
};

// The memory of one mip level. The samples of a pixel lie together, and so do the pixels of a row.
struct clforge_image_level {
  clforge_u64 pixels;      // The address of the first pixel.
  clforge_u64 row_pitch;   // In bytes.
  clforge_u64 slice_pitch; // From one slice or layer to the next, in a 1D array too.
  // Only a GPU reads these. With a surface, the pixels are there and not at `pixels`. It is a
  // volume if the image's depth is over 1, and otherwise has layers. The texture filters the same
  // pixels linearly, at coordinates that are not normalised and clamp to the edge. Either may be 0.
  clforge_u64 surface;
  clforge_u64 texture;
};

// What an image argument points to. It stays the same throughout a launch. A count that the image's
// type lacks is 1. Each level halves the width, the height and the depth, rounding down to at
// least 1.
struct clforge_image {
  clforge_u64 levels; // The address of `level_count` of the struct above.
  clforge_u32 width;
  clforge_u32 height;
  clforge_u32 depth;
  clforge_u32 layers;
  clforge_u32 level_count;
  clforge_u32 samples;
  clforge_u32 channel_order; // A cl_channel_order.
  clforge_u32 channel_type;  // A cl_channel_type.
};

// A sampler is a clforge_u64 of CLK_ bits and of three more fields, whose defaults are 0: a bit for
// a linear filter between mip levels, the least level of detail, and the complement of the
// greatest. Those two have 16 bits each, and count in steps of 1 / CLFORGE_LOD_STEPS.
enum {
  CLFORGE_MIP_FILTER_LINEAR = 0x100,
  CLFORGE_LOD_MIN_SHIFT = 32,
  CLFORGE_LOD_MAX_SHIFT = 48,
  CLFORGE_LOD_STEPS = 256
};

// A sub-group is this many work-items in the order of their local linear ids. The last may be
// smaller.
enum { CLFORGE_SUB_GROUP_SIZE = 16 };
// The scope of a barrier: the work-items that a work-item waits for.
enum { CLFORGE_WORK_GROUP = 0, CLFORGE_SUB_GROUP = 1 };
// The size and the alignment of an exchange slot, through which group functions pass a value.
enum { CLFORGE_MAILBOX_SIZE = 128 };
// How a launch ended. It has diverged, and stopped, if work-items of a group waited at different
// barriers. A work-item that has returned is not waited for.
enum { CLFORGE_DONE = 0, CLFORGE_DIVERGED = 1 };

#ifndef __OPENCL_C_VERSION__

// The runtime hooks of the bitcode files. The work-item functions call this one.
const struct clforge_work_item *__clforge_work_item(void);

// The barrier hook, which barriers and group functions call. For CLFORGE_WORK_GROUP, it returns
// when every work-item of the group that has not returned has come to the same call. For
// CLFORGE_SUB_GROUP, it returns when all the sub-group's work-items that will come to this call
// have come, and its result has a bit for each of them.
clforge_u32 __clforge_wait(clforge_u32 scope);

// An optional hook, for a runtime that does not analyse the kernel's control flow. If it is
// defined, the functions that need not be reached by a whole sub-group, such as shuffles, ballots
// and sub_group_non_uniform_reduce_add, call it in place of __clforge_wait(CLFORGE_SUB_GROUP).
// `site` is an address in the machine code, which differs for each call in a function's source. The
// hook returns for the work-items that wait at one site, with a bit for each of them. It must do so
// before __clforge_wait returns for any of that sub-group, as that then waits for all of it.
clforge_u32 __clforge_wait_for_active(const void *site);

// Returns the work-group's exchange slots, through which group functions pass values. There is a
// slot for each work-item, and their number is rounded up to whole sub-groups.
char *__clforge_mailboxes(void);

// The type of __clforge_launch_NAME, which `clforge compile` defines for each kernel NAME.
//
// It runs work-groups first_group to end_group - 1, numbered with dimension 0 fastest. Threads may
// run disjoint spans at once, each with its own `local_memory`.
//
// arguments[i] points to the value of argument i, at any alignment. The value of a `local` pointer
// is a clforge_u64 offset into `local_memory`. `local_memory` is aligned to 128 bytes, and starts
// with the kernel's own `local` variables, which take __clforge_local_size_NAME bytes (a
// clforge_u64).
//
// It sets the floating-point state that the kernel needs, and restores the caller's, flags and all.
//
// It returns CLFORGE_DONE or CLFORGE_DIVERGED. If the kernel waits, the private memory of a whole
// work-group is on the calling thread's stack. `clforge compile --json` says how much that takes.
typedef int clforge_launch(const void *const *arguments, const struct clforge_range *range,
                           clforge_u64 first_group, clforge_u64 end_group, void *local_memory);

#endif
#endif
