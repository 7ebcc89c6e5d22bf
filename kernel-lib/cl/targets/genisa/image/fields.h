// The accessors of an image's descriptor on Intel's GPUs. A kernel cannot read the state of a
// surface or a sampler, so the driver passes a few fields of each as implicit arguments. Only the
// fields that apply to the image's type are meaningful.
#pragma once

#include "base/real.h"
#include "clforge.h"
#include "igc.h"

#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable

int __clforge_igc_get_image_width(handle image);
int __clforge_igc_get_image_height(handle image);
int __clforge_igc_get_image_depth(handle image);
int __clforge_igc_get_image_array_size(handle image);
int __clforge_igc_get_image_num_mip_levels(handle image);
int __clforge_igc_get_image_num_samples(handle image);
int __clforge_igc_get_image_channel_order(handle image);
int __clforge_igc_get_image_channel_data_type(handle image);
int __clforge_igc_get_address_mode(sampler_handle sampler);
int __clforge_igc_is_normalized_coords(sampler_handle sampler);
int __clforge_igc_get_snap_wa_reqd(sampler_handle sampler);

typedef struct {
  handle surface;
  int axes;
  bool is_array, is_multisample, is_writable;
  sampler_handle sampler; // Set only for a read with a sampler.
} descriptor;

// Clang cannot cast an image or a sampler to a pointer, so these calls stand for the casts.
#define HANDLE(name) __asm__("__clforge_igc_handle." name)
sampler_handle handle_of_sampler(sampler_t sampler) HANDLE("sampler_t");

#define STAMP_ONE(access, type, ...) \
  EXPORT handle handle_of(access type image) HANDLE(#access "." #type); \
  OVERLOADED descriptor describe(access type image) { \
    return (descriptor){handle_of(image), __VA_ARGS__, 0}; \
  }
#define STAMP(...) \
  STAMP_ONE(read_only, __VA_ARGS__, false) \
  STAMP_ONE(write_only, __VA_ARGS__, true) \
  STAMP_ONE(read_write, __VA_ARGS__, true)
STAMP(image1d_t, 1, false, false)
STAMP(image1d_buffer_t, 1, false, false)
STAMP(image1d_array_t, 1, true, false)
STAMP(image2d_t, 2, false, false)
STAMP(image2d_depth_t, 2, false, false)
STAMP(image2d_array_t, 2, true, false)
STAMP(image2d_array_depth_t, 2, true, false)
STAMP(image2d_msaa_t, 2, false, true)
STAMP(image2d_msaa_depth_t, 2, false, true)
STAMP(image2d_array_msaa_t, 2, true, true)
STAMP(image2d_array_msaa_depth_t, 2, true, true)
STAMP(image3d_t, 3, false, false)
#undef STAMP
#undef STAMP_ONE

#define DESCRIPTOR describe
#define DESCRIPTOR_FOR(color, image) describe(image)
#define CUBES_FOR DESCRIPTOR_FOR

// The sampler's addressing mode, and whether its coordinates are normalised. A kernel cannot read
// its filters.
INTERNAL ulong known_bits(sampler_handle sampler) {
  // IGC numbers the two modes that clamp the other way round.
  int mode = __clforge_igc_get_address_mode(sampler);
  uint addressing = mode == 1   ? CLK_ADDRESS_CLAMP
                    : mode == 2 ? CLK_ADDRESS_CLAMP_TO_EDGE
                                : 2 * mode;
  return addressing |
         (__clforge_igc_is_normalized_coords(sampler) ? CLK_NORMALIZED_COORDS_TRUE : 0);
}
#define SAMPLER_BITS(sampler) known_bits(handle_of_sampler(sampler))

#define FIELD(name) __clforge_igc_get_image_##name(image.surface)

INTERNAL uint channel_order(descriptor image) { return FIELD(channel_order); }
INTERNAL uint channel_type(descriptor image) { return FIELD(channel_data_type); }
INTERNAL int layer_count(descriptor image) { return image.is_array ? FIELD(array_size) : 1; }
INTERNAL int sample_count(descriptor image) {
  return image.is_multisample ? FIELD(num_samples) : 1;
}

// An image that was made with no mip levels has the count 0.
INTERNAL int level_count(descriptor image) {
  return __builtin_elementwise_max(FIELD(num_mip_levels), 1);
}

// The width, the height and the depth of the first level, and 0.
INTERNAL int4 dimensions_of(descriptor image) {
  return (int4)(FIELD(width), image.axes > 1 ? FIELD(height) : 1, image.axes > 2 ? FIELD(depth) : 1,
                0);
}

#undef FIELD
