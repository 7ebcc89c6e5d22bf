// An image, with the shape that the suffix of an __ockl_image function gives it.
#pragma once

#include "image/hsa.h"
#include "image/sampled.h"

typedef struct {
  descriptor image;
  int axes;
  bool is_array;
  bool has_layers; // True for arrays, and for cube maps, whose faces are layers.
} ockl_image;
