// The image builtins of OpenCL C, for each image type.
#include "image/color.h"
#include "image/coordinates.h"
#include "image/sampled.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// The sampler for a read with integer coordinates, which are never normalised or filtered. The read
// converts them to float, which is exact inside any image and leaves outside ones outside.
INTERNAL ulong integer_coord_sampler(ulong sampler) {
  return addressing(sampler) | CLK_FILTER_NEAREST;
}

#include "image/shapes.inc"
