// Reads, writes and queries of image2d_t.
#include "image/address.h"

#define SAMPLER_BITS(sampler) ((uint)AS(ulong, sampler))

// The colour at one column and row of a footprint. The border of an RGBA image is all zeros.
#define TEXEL(color, at, column, row) \
  ((at).border[column] | (at).border[row] \
       ? (color##4)0 \
       : load_##color(image, (at).index[column], (at).index[row]))

enum { I0, I1, J0, J1 };

INTERNAL float4 bilinear(descriptor image, uint sampler, float2 coordinates) {
  float4 u = unnormalize(image, sampler, coordinates) - 0.5f;
  float4 whole = round_to_whole(_rtn, u);
  footprint at = address(image, sampler, to_index(whole) + (int4)(0, 1, 0, 1));
  float4 fraction = u - whole;
  float4 weight = (float4)(1 - fraction.s0, fraction.s1, 1 - fraction.s2, fraction.s3);
  float4 first = weight[I0] * TEXEL(float, at, I0, J0) + weight[I1] * TEXEL(float, at, I1, J0);
  float4 second = weight[I0] * TEXEL(float, at, I0, J1) + weight[I1] * TEXEL(float, at, I1, J1);
  return weight[J0] * first + weight[J1] * second;
}

INTERNAL bool contains(descriptor image, int2 at) {
  return (uint)at.x < image->width && (uint)at.y < image->height;
}

#define EXPORT_WRITE(suffix, color, access) \
  EXPORT void _cl_write_image##suffix(access image2d_t image, int2 at, color##4 value) { \
    if (contains(DESCRIPTOR(image), at)) \
      store_##color(DESCRIPTOR(image), at.x, at.y, value); \
  }

#define EXPORT_UNSAMPLED_READ(suffix, color, access) \
  EXPORT color##4 _cl_read_image##suffix(access image2d_t image, int2 at) { \
    return fetch_##color(DESCRIPTOR(image), \
                         address(DESCRIPTOR(image), CLK_ADDRESS_NONE, at.xxyy)); \
  }

#define EXPORT_ACCESSES(suffix, color) \
  INTERNAL color##4 fetch_##color(descriptor image, footprint at) { \
    return TEXEL(color, at, I0, J0); \
  } \
  EXPORT color##4 _cl_read_image##suffix(read_only image2d_t image, sampler_t sampler, int2 at) { \
    return fetch_##color(DESCRIPTOR(image), \
                         address(DESCRIPTOR(image), SAMPLER_BITS(sampler), at.xxyy)); \
  } \
  EXPORT_UNSAMPLED_READ(suffix, color, read_only) \
  EXPORT_UNSAMPLED_READ(suffix, color, read_write) \
  EXPORT_WRITE(suffix, color, write_only) \
  EXPORT_WRITE(suffix, color, read_write)

EXPORT_ACCESSES(f, float)
EXPORT_ACCESSES(i, int)
EXPORT_ACCESSES(ui, uint)

EXPORT float4 _cl_read_imagef(read_only image2d_t image, sampler_t sampler, float2 at) {
  if (SAMPLER_BITS(sampler) & CLK_FILTER_LINEAR)
    return bilinear(DESCRIPTOR(image), SAMPLER_BITS(sampler), at);
  return fetch_float(DESCRIPTOR(image), nearest(DESCRIPTOR(image), SAMPLER_BITS(sampler), at));
}

// Integer colours are never filtered.
EXPORT int4 _cl_read_imagei(read_only image2d_t image, sampler_t sampler, float2 at) {
  return fetch_int(DESCRIPTOR(image), nearest(DESCRIPTOR(image), SAMPLER_BITS(sampler), at));
}

EXPORT uint4 _cl_read_imageui(read_only image2d_t image, sampler_t sampler, float2 at) {
  return fetch_uint(DESCRIPTOR(image), nearest(DESCRIPTOR(image), SAMPLER_BITS(sampler), at));
}

#define EXPORT_QUERIES(access) \
  EXPORT int _cl_get_image_width(access image2d_t image) { return DESCRIPTOR(image)->width; } \
  EXPORT int _cl_get_image_height(access image2d_t image) { return DESCRIPTOR(image)->height; } \
  EXPORT int2 _cl_get_image_dim(access image2d_t image) { return extent(DESCRIPTOR(image)).s02; } \
  EXPORT int _cl_get_image_channel_order(access image2d_t image) { \
    return DESCRIPTOR(image)->channel_order; \
  } \
  EXPORT int _cl_get_image_channel_data_type(access image2d_t image) { \
    return DESCRIPTOR(image)->channel_type; \
  }

EXPORT_QUERIES(read_only)
EXPORT_QUERIES(write_only)
EXPORT_QUERIES(read_write)
