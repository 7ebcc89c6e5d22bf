// The image builtins of OpenCL C, for each image type.
#include "image/color.h"
#include "image/coordinates.h"
#include "image/sampled.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

// Integer coordinates are never normalised or filtered. As floats they are exact inside any image,
// and stay outside if they were.
INTERNAL ulong for_indices(ulong sampler) { return addressing(sampler) | CLK_FILTER_NEAREST; }

#define IMAGE image1d_t
#define DIMENSIONS 1
#include "image/shape.inc"

#define IMAGE image1d_array_t
#define DIMENSIONS 1
#define IS_ARRAY 1
#include "image/shape.inc"

#define IMAGE image1d_buffer_t
#define DIMENSIONS 1
#define IS_BUFFER 1
#include "image/shape.inc"

#define IMAGE image3d_t
#define DIMENSIONS 3
#include "image/shape.inc"

#define IMAGE image2d_t
#define DIMENSIONS 2
#include "image/shape.inc"

#define IMAGE image2d_array_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#include "image/shape.inc"

#define IMAGE image2d_depth_t
#define DIMENSIONS 2
#define IS_DEPTH 1
#include "image/shape.inc"

#define IMAGE image2d_array_depth_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#define IS_DEPTH 1
#include "image/shape.inc"

#define IMAGE image2d_msaa_t
#define DIMENSIONS 2
#define IS_MULTISAMPLE 1
#include "image/shape.inc"

#define IMAGE image2d_array_msaa_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#define IS_MULTISAMPLE 1
#include "image/shape.inc"

#define IMAGE image2d_msaa_depth_t
#define DIMENSIONS 2
#define IS_MULTISAMPLE 1
#define IS_DEPTH 1
#include "image/shape.inc"

#define IMAGE image2d_array_msaa_depth_t
#define DIMENSIONS 2
#define IS_ARRAY 1
#define IS_MULTISAMPLE 1
#define IS_DEPTH 1
#include "image/shape.inc"
