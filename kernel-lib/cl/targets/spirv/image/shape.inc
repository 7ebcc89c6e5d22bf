// The builtins of one image type. The including file defines IMAGE as that type and DIMENSIONS as
// its number of axes, and defines as 1 whichever of IS_ARRAY, IS_BUFFER, IS_DEPTH and
// IS_MULTISAMPLE apply. This file undefines them all. Part of image/image.cl.

#ifndef IS_ARRAY
#define IS_ARRAY 0
#endif

#if DIMENSIONS + IS_ARRAY == 1
#define POINT(type) type
#define SIZES int
#elif DIMENSIONS + IS_ARRAY == 2
#define POINT(type) type##2
#define SIZES int2
#else
#define POINT(type) type##4
#define SIZES int3
#endif

// An instruction takes a gradient with just one lane for each axis.
#if DIMENSIONS == 1
#define GRADIENT float
#define AXES(x) x
#elif DIMENSIONS == 2
#define GRADIENT float2
#define AXES(x) x
#else
#define GRADIENT float4
#define AXES(x) (x).xyz
#endif

// WIDE_COLORS leaves out half, which has no overloads for mip levels or multisampling. Sampling a
// depth image gives four lanes, of which the first is the depth.
#if IS_DEPTH
#define WIDE_COLORS(stamp, access) stamp(f, float, access)
#define ALL_COLORS WIDE_COLORS
#define SAMPLED(color) float4
#define COLOR_OF(sampled) (sampled).x
#else
#define WIDE_COLORS(stamp, access) \
  stamp(f, float4, access) stamp(i, int4, access) stamp(ui, uint4, access)
#define ALL_COLORS(stamp, access) WIDE_COLORS(stamp, access) stamp(h, half4, access)
#define SAMPLED(color) color
#define COLOR_OF(sampled) sampled
#endif

INSTRUCTION int __spirv_ImageQueryFormat(read_only IMAGE);
INSTRUCTION int __spirv_ImageQueryFormat(write_only IMAGE);
INSTRUCTION int __spirv_ImageQueryFormat(read_write IMAGE);

#if IS_MULTISAMPLE

#define STAMP(suffix, color, access) \
  INSTRUCTION color __spirv_ImageRead_R##color(access IMAGE, POINT(int), int, int); \
  EXPORT color _cl_read_image##suffix(access IMAGE image, POINT(int) at, int sample) { \
    return __spirv_ImageRead_R##color(image, at, SAMPLE | EXTEND_##suffix, sample); \
  }
WIDE_COLORS(STAMP, read_only);
WIDE_COLORS(STAMP, read_write);
#undef STAMP

#else

#define STAMP(suffix, color, access) \
  INSTRUCTION color __spirv_ImageRead_R##color(access IMAGE, POINT(int), int); \
  EXPORT color _cl_read_image##suffix(access IMAGE image, POINT(int) at) { \
    return __spirv_ImageRead_R##color(image, at, EXTEND_##suffix); \
  }
ALL_COLORS(STAMP, read_only);
ALL_COLORS(STAMP, read_write);
#undef STAMP

#define STAMP(suffix, color, access) \
  INSTRUCTION void __spirv_ImageWrite(access IMAGE, POINT(int), color, int); \
  EXPORT void _cl_write_image##suffix(access IMAGE image, POINT(int) at, color value) { \
    __spirv_ImageWrite(image, at, STORED(suffix), EXTEND_##suffix); \
  }
ALL_COLORS(STAMP, write_only);
ALL_COLORS(STAMP, read_write);
#undef STAMP

#endif

#if !IS_MULTISAMPLE && !IS_BUFFER

// OpenCL C has no type for an image with its sampler, so `lowering` joins the two.
#define READ(color) JOIN(__clg_sample_, SAMPLED(color))

#define STAMP(suffix, color, access) \
  INSTRUCTION SAMPLED(color) READ(color)(access IMAGE, sampler_t, POINT(int), int, float); \
  INSTRUCTION SAMPLED(color) READ(color)(access IMAGE, sampler_t, POINT(float), int, float); \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(int) at) { \
    return COLOR_OF(READ(color)(image, sampler, at, LOD | EXTEND_##suffix, 0)); \
  } \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(float) at) { \
    return COLOR_OF(READ(color)(image, sampler, at, LOD | EXTEND_##suffix, 0)); \
  }
ALL_COLORS(STAMP, read_only);
#undef STAMP

#define SLOPE __typeof__(AXES((GRADIENT)0))
#define STAMP(suffix, color, access) \
  INSTRUCTION SAMPLED(color) READ(color)(access IMAGE, sampler_t, POINT(float), int, float); \
  INSTRUCTION SAMPLED(color) \
      READ(color)(access IMAGE, sampler_t, POINT(float), int, SLOPE, SLOPE); \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(float) at, \
                                      float lod) { \
    return COLOR_OF(READ(color)(image, sampler, at, LOD | EXTEND_##suffix, lod)); \
  } \
  EXPORT color _cl_read_image##suffix(access IMAGE image, sampler_t sampler, POINT(float) at, \
                                      GRADIENT dx, GRADIENT dy) { \
    int operands = GRADIENTS | EXTEND_##suffix; \
    return COLOR_OF(READ(color)(image, sampler, at, operands, AXES(dx), AXES(dy))); \
  }
WIDE_COLORS(STAMP, read_only);
WIDE_COLORS(STAMP, read_write);
#undef STAMP
#undef SLOPE
#undef READ

#define STAMP(suffix, color, access) \
  INSTRUCTION void __spirv_ImageWrite(access IMAGE, POINT(int), color, int, int); \
  EXPORT void _cl_write_image##suffix(access IMAGE image, POINT(int) at, int level, color value) { \
    __spirv_ImageWrite(image, at, STORED(suffix), LOD | EXTEND_##suffix, level); \
  }
WIDE_COLORS(STAMP, write_only);
WIDE_COLORS(STAMP, read_write);
#undef STAMP

#define SIZES_OF(...) JOIN(__spirv_ImageQuerySizeLod_R, SIZES)(__VA_ARGS__, 0)
#define STAMP(access) \
  INSTRUCTION SIZES JOIN(__spirv_ImageQuerySizeLod_R, SIZES)(access IMAGE, int); \
  INSTRUCTION int __spirv_ImageQueryLevels(access IMAGE);
#else
#define SIZES_OF JOIN(__spirv_ImageQuerySize_R, SIZES)
#define STAMP(access) \
  INSTRUCTION SIZES SIZES_OF(access IMAGE); \
  INSTRUCTION int __spirv_ImageQuerySamples(access IMAGE);
#endif

#define DECLARE(access) \
  STAMP(access) \
  INSTRUCTION int __spirv_ImageQueryOrder(access IMAGE)
DECLARE(read_only);
DECLARE(write_only);
DECLARE(read_write);
#undef DECLARE
#undef STAMP

#define QUERY(result, name, value) \
  EXPORT result _cl_get_image_##name(read_only IMAGE image) { return value; } \
  EXPORT result _cl_get_image_##name(write_only IMAGE image) { return value; } \
  EXPORT result _cl_get_image_##name(read_write IMAGE image) { return value; }

QUERY(int, channel_order, CHANNEL_ORDER(image));
QUERY(int, channel_data_type, CHANNEL_TYPE(image));
#if DIMENSIONS + IS_ARRAY == 1
QUERY(int, width, SIZES_OF(image));
#else
QUERY(int, width, SIZES_OF(image).x);
#endif
#if DIMENSIONS > 1
QUERY(int, height, SIZES_OF(image).y);
#endif
#if DIMENSIONS == 2
QUERY(int2, dim, SIZES_OF(image).xy);
#elif DIMENSIONS == 3
QUERY(int, depth, SIZES_OF(image).z);
QUERY(int4, dim, (int4)(SIZES_OF(image), 0));
#endif
#if IS_ARRAY
QUERY(size_t, array_size, (uint)SIZES_OF(image)[DIMENSIONS]);
#endif
#if IS_MULTISAMPLE
QUERY(int, num_samples, __spirv_ImageQuerySamples(image));
#elif !IS_BUFFER
QUERY(int, num_mip_levels, __spirv_ImageQueryLevels(image));
#endif

#undef QUERY
#undef SIZES_OF
#undef COLOR_OF
#undef SAMPLED
#undef ALL_COLORS
#undef WIDE_COLORS
#undef AXES
#undef GRADIENT
#undef SIZES
#undef POINT
#undef IS_MULTISAMPLE
#undef IS_DEPTH
#undef IS_BUFFER
#undef IS_ARRAY
#undef DIMENSIONS
#undef IMAGE
