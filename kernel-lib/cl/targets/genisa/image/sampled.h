// Reads with a sampler, which the hardware performs. A gather uses the common code's four loads.
#pragma once

#include "image/sample.h"

#define BY_LOD_FROM(shape, point, gradient, ui) \
  __builtin_IB_OCL_##shape##_sample_l##ui(image.surface, image.sampler, point, lod)
#define WITH_LOD(ui) BY_SHAPE(BY_LOD_FROM, ui)
#define BY_GRADIENTS_FROM(shape, point, gradient, ui) \
  __builtin_IB_OCL_##shape##_sample_d##ui(image.surface, image.sampler, point, dx.gradient, \
                                          dy.gradient)
#define WITH_GRADIENTS(ui) BY_SHAPE(BY_GRADIENTS_FROM, ui)

// Samples one face of a cube, taking its size from level 0. The sampler's addressing mode cannot be
// changed, so the coordinates are kept half a pixel from the edges, where no mode has an effect.
INTERNAL uint4 sample_face(descriptor image, enum color color, ulong sampler UNUSED,
                           int dimensions UNUSED, float4 on_face, int layer, float lod) {
  float4 size = CAST(float4, extent(image, 0));
  float4 at = __clforge_igc_is_normalized_coords(image.sampler)
                  ? clamp_to_range(on_face, 0.5f / size, 1 - 0.5f / size)
                  : clamp_to_range(on_face * size, 0.5f, size - 0.5f);
  at.z = (float)layer;
  return IN_COLOR(WITH_LOD);
}

#define sample_image sample_face
#define sample_at sample_by_loads
#define sample_cube sample_cube_map
#include "common/image/sampled.h"
#undef sample_at
#undef sample_cube

// The hardware rounds the layer and keeps it inside the array.
INTERNAL uint4 sample_surface(descriptor image, enum color color, float4 at, lod_request request) {
  // The hardware would round a coordinate just below 0 into the image. The driver says when that
  // matters.
  if (request.by == NO_LOD && __clforge_igc_get_snap_wa_reqd(image.sampler))
    at = (at < 0) & ((int4)(0, 1, 2, 3) < image.axes) ? -1.0f : at;
  at = image.axes == 1 ? at.xzyw : at; // BY_SHAPE takes the layer from z.
  float lod = request.lod;
  float4 dx = request.dx, dy = request.dy;
  if (request.by == BY_GRADIENTS && !image.is_writable)
    return IN_COLOR(WITH_GRADIENTS);
  // IGC's builtin for gradients would bind the image as read-only, so a writable image computes the
  // level of detail here.
  if (request.by == BY_GRADIENTS)
    lod = lod_of_gradients(image, known_bits(image.sampler), dx, dy);
  return IN_COLOR(WITH_LOD);
}

INTERNAL descriptor with_sampler(descriptor image, sampler_t sampler) {
  image.sampler = handle_of_sampler(sampler);
  return image;
}

// The common callers pass only the sampler's bits. These macros also capture the parameter
// `sampler` of the enclosing builtin.
#define sample_at(image, color, bits, dimensions, is_array, at, request) \
  sample_surface(with_sampler(image, sampler), color, at, request)
#define sample_cube(image, ...) sample_cube_map(with_sampler(image, sampler), __VA_ARGS__)
