// The builtins of typed buffers (image1d_buffer_t), which are the only images on Vulkan.
#include "image/color.h"
#include "image/coordinates.h"
#include "image/pixel.h"

#define IMAGE image1d_buffer_t
#define DIMENSIONS 1
#define IS_BUFFER 1
#include "image/shape.inc"
