// An image, and what the name of one of AMD's functions says of it.
#pragma once

#include "image/hsa.h"
#include "image/sampled.h"

typedef struct {
  descriptor image;
  int axes;
  bool is_array;
  bool has_layers; // A cube map has, though it is no array.
} shaped;
