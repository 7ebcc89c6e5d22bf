// Includes shape.inc for each type of image. Part of image/image.cl.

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
