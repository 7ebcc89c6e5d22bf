// The builtins of one image type. The including file defines IMAGE as that type and DIMENSIONS as
// its number of axes, and defines as 1 whichever of IS_ARRAY, IS_BUFFER, IS_DEPTH and
// IS_MULTISAMPLE apply. This file undefines them all. Part of image/image.cl.

#ifndef IS_ARRAY
#define IS_ARRAY 0
#endif
#define COORDINATES (DIMENSIONS + IS_ARRAY)

#if COORDINATES == 1
#define POINT(type) type
#elif COORDINATES == 2
#define POINT(type) type##2
#else
#define POINT(type) type##4
#endif

#if DIMENSIONS == 1
#define GRADIENT float
#elif DIMENSIONS == 2
#define GRADIENT float2
#else
#define GRADIENT float4
#endif

// WIDE_COLORS leaves out half, which has no overloads for mip levels or multisampling.
#if IS_DEPTH
#define WIDE_COLORS(stamp, access) stamp(f, depth, access)
#define ALL_COLORS WIDE_COLORS
#else
#define WIDE_COLORS(stamp, access) \
  stamp(f, float4, access) stamp(i, int4, access) stamp(ui, uint4, access)
#define ALL_COLORS(stamp, access) WIDE_COLORS(stamp, access) stamp(h, half4, access)
#endif

#define COORD(sample) coord_of(pad(at, COORDINATES), DIMENSIONS, sample)
#define SAMPLE(color, sampler, lod_request) \
  to_##color(sample_at(DESCRIPTOR_FOR(color, image), COLOR_##color, sampler, DIMENSIONS, IS_ARRAY, \
                       CAST(float4, pad(at, COORDINATES)), lod_request))

#if IS_MULTISAMPLE

#define STAMP(suffix, color, access) \
  EXPORT color _cl_read_image##suffix(access IMAGE image, POINT(int) at, int sample) { \
    return to_##color(read_pixel(DESCRIPTOR_FOR(color, image), COLOR_##color, COORD(sample), 0)); \
  }
WIDE_COLORS(STAMP, read_only);
WIDE_COLORS(STAMP, read_write);
#undef STAMP

#else

#define STAMP(suffix, color, access) \
  EXPORT color _cl_read_image##suffix(access IMAGE image, POINT(int) at) { \
    return to_##color(read_pixel(DESCRIPTOR_FOR(color, image), COLOR_##color, COORD(0), 0)); \
  }
ALL_COLORS(STAMP, read_only);
ALL_COLORS(STAMP, read_write);
#undef STAMP

#define STAMP(suffix, color, access) \
  EXPORT void _cl_write_image##suffix(access IMAGE image, POINT(int) at, color value) { \
    write_pixel(DESCRIPTOR_FOR(color, image), COLOR_##color, COORD(0), 0, from_##color(value)); \
  }
ALL_COLORS(STAMP, write_only);
ALL_COLORS(STAMP, read_write);
#undef STAMP

#endif

#if !IS_MULTISAMPLE && !IS_BUFFER

#define STAMP(suffix, color, access) \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(int) at) { \
    return SAMPLE(color, integer_coord_sampler(SAMPLER_BITS(sampler)), FIRST_LEVEL); \
  } \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(float) at) { \
    return SAMPLE(color, without_levels(SAMPLER_BITS(sampler)), FIRST_LEVEL); \
  }
ALL_COLORS(STAMP, read_only);
#undef STAMP

#define STAMP(suffix, color, access) \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(float) at, \
                                      float lod) { \
    return SAMPLE(color, SAMPLER_BITS(sampler) | MAY_CHANGE_##access, at_lod(lod)); \
  } \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(float) at, \
                                      GRADIENT dx, GRADIENT dy) { \
    return SAMPLE(color, SAMPLER_BITS(sampler) | MAY_CHANGE_##access, \
                  by_gradients(pad(dx, DIMENSIONS), pad(dy, DIMENSIONS))); \
  }
WIDE_COLORS(STAMP, read_only);
WIDE_COLORS(STAMP, read_write);
#undef STAMP

#define STAMP(suffix, color, access) \
  EXPORT void _cl_write_image##suffix(access IMAGE image, POINT(int) at, int level, color value) { \
    write_pixel(DESCRIPTOR_FOR(color, image), COLOR_##color, COORD(0), level, \
                from_##color(value)); \
  }
WIDE_COLORS(STAMP, write_only);
WIDE_COLORS(STAMP, read_write);
#undef STAMP

#endif

#define QUERY(result, name, value) \
  EXPORT result _cl_get_image_##name(read_only IMAGE image) { return value; } \
  EXPORT result _cl_get_image_##name(write_only IMAGE image) { return value; } \
  EXPORT result _cl_get_image_##name(read_write IMAGE image) { return value; }

QUERY(int, channel_order, (int)channel_order(DESCRIPTOR(image)));
QUERY(int, channel_data_type, (int)channel_type(DESCRIPTOR(image)));
QUERY(int, width, dimensions_of(DESCRIPTOR(image)).x);
#if DIMENSIONS > 1
QUERY(int, height, dimensions_of(DESCRIPTOR(image)).y);
#endif
#if DIMENSIONS == 2
QUERY(int2, dim, dimensions_of(DESCRIPTOR(image)).xy);
#elif DIMENSIONS == 3
QUERY(int, depth, dimensions_of(DESCRIPTOR(image)).z);
QUERY(int4, dim, dimensions_of(DESCRIPTOR(image)));
#endif
#if IS_ARRAY
QUERY(size_t, array_size, layer_count(DESCRIPTOR(image)));
#endif
#if IS_MULTISAMPLE
QUERY(int, num_samples, sample_count(DESCRIPTOR(image)));
#elif !IS_BUFFER
QUERY(int, num_mip_levels, level_count(DESCRIPTOR(image)));
#endif

#undef QUERY
#undef SAMPLE
#undef COORD
#undef ALL_COLORS
#undef WIDE_COLORS
#undef GRADIENT
#undef POINT
#undef COORDINATES
#undef IS_MULTISAMPLE
#undef IS_DEPTH
#undef IS_BUFFER
#undef IS_ARRAY
#undef DIMENSIONS
#undef IMAGE
