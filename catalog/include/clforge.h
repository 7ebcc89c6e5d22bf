// The interface between the clforge library and whatever runs its kernels. Valid C and OpenCL C.
#ifndef CLFORGE_H
#define CLFORGE_H

// Every target is LP64. These spellings need no system header.
typedef unsigned int clforge_u32;
typedef unsigned long clforge_u64;

// An index space. An unused dimension has size 1 and offset 0.
struct clforge_range {
  clforge_u64 dimensions;
  clforge_u64 global_offset[3];
  clforge_u64 global_size[3];
  clforge_u64 local_size[3]; // As enqueued. The last group of a dimension may be smaller.
};

// The work-item that is running. An unused dimension has size 1 and id 0.
struct clforge_work_item {
  struct clforge_range range;
  clforge_u64 group_id[3];
  clforge_u64 local_id[3];
};

// What an image argument points to. Rows lie `row_pitch` bytes apart.
struct clforge_image {
  clforge_u64 pixels; // The address of the first pixel.
  clforge_u64 row_pitch;
  clforge_u32 width;
  clforge_u32 height;
  clforge_u32 channel_order; // A cl_channel_order.
  clforge_u32 channel_type;  // A cl_channel_type.
};

#ifndef __OPENCL_C_VERSION__

// The one runtime hook of builtins.bc and spir.bc. The work-item functions call it.
const struct clforge_work_item *__clforge_work_item(void);

// The type of __clforge_launch_NAME, which `clforge compile` defines for each kernel NAME.
//
// It runs work-groups first_group to end_group - 1, numbered with dimension 0 fastest. Threads may
// run disjoint spans at once, each with its own `local_memory`.
//
// arguments[i] points to the value of argument i, at any alignment. The value of a `local` pointer
// is a clforge_u64 offset into `local_memory`, and that of a sampler is its CLK_ bits as a
// clforge_u64. `local_memory` is aligned to 128 bytes, and starts with the kernel's own `local`
// variables, which take __clforge_local_size_NAME bytes (a clforge_u64).
typedef void clforge_launch(const void *const *arguments, const struct clforge_range *range,
                            clforge_u64 first_group, clforge_u64 end_group, void *local_memory);

#endif
#endif
