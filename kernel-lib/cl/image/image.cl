// The image builtins of OpenCL C, for each image type.
#include "image/color.h"
#include "image/coordinates.h"
#include "image/sampled.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// Integer coordinates are never normalised or filtered. As floats they are exact inside any image,
// and stay outside if they were.
INTERNAL ulong for_indices(ulong sampler) { return addressing(sampler) | CLK_FILTER_NEAREST; }

#include "image/shapes.inc"
