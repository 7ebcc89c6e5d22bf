// The functions of clforge_ockl.h, beside those that every target has.
#include "common/vendor.cl"
#include "image/color.h"
#include "image/coordinates.h"
#include "image/ockl.h"

#include "clforge_ockl.h"

// Each shape's geometry, followed by its `axes`, `is_array` and `has_layers`.
#define SHAPE_1D 1d, 1, false, false
#define SHAPE_1Da 1darray, 1, true, true
#define SHAPE_1Db buffer, 1, false, false
#define SHAPE_2D 2d, 2, false, false
#define SHAPE_2Dd SHAPE_2D
#define SHAPE_2Da 2darray, 2, true, true
#define SHAPE_2Dad SHAPE_2Da
#define SHAPE_3D 3d, 3, false, false
#define SHAPE_CM cube, 2, false, true
#define SHAPE_CMa cube, 2, true, true

#define LANES_float LANES_depth
#define to_float(x) to_depth(x)
#define from_float(x) from_depth(x)

#define OPEN_AS(color, geometry, ...) ((ockl_image){OPEN(image, geometry, color), __VA_ARGS__})
#define OPEN_EXPANDED(...) OPEN_AS(__VA_ARGS__)
#define OCKL_IMAGE(shape, color) OPEN_EXPANDED(color, SHAPE_##shape)

#define IMAGE constant uint *image
#define SAMPLER constant uint *sampler

// The layer of a cube's face is 6 times the cube's index, plus the face.
OVERLOADED int4 with_face(int2 at, int face) { return (int4)(at, face, 0); }
OVERLOADED int4 with_face(int4 at, int face) { return (int4)(at.xy, FACES * at.z + face, 0); }

#define ACCESS(name, shape, color, index, level, ...) \
  color __ockl_image_load##name##_##shape(IMAGE, __VA_ARGS__) { \
    return to_##color(ockl_load(OCKL_IMAGE(shape, color), index, level)); \
  } \
  void __ockl_image_store##name##_##shape(IMAGE, __VA_ARGS__, color value) { \
    ockl_store(OCKL_IMAGE(shape, color), index, level, from_##color(value)); \
  }
#define SAMPLE(name, shape, color, how, request, ...) \
  color __ockl_image_sample##name##_##shape(IMAGE, SAMPLER, __VA_ARGS__) { \
    return to_##color(ockl_##how(OCKL_IMAGE(shape, color), sampler, pad(at, 4), request)); \
  }

#define BUFFER(suffix, shape, n, axes, color) ACCESS(suffix, shape, color, pad(at, 4), 0, int##n at)
#define PLANE(suffix, shape, n, axes, color) \
  BUFFER(suffix, shape, n, axes, color) \
  ACCESS(suffix##_lod, shape, color, pad(at, 4), level, int##n at, int level) \
  SAMPLE(suffix, shape, color, sample, FIRST_LEVEL, float##n at) \
  SAMPLE(suffix##_lod, shape, color, sample, at_lod(lod), float##n at, float lod) \
  SAMPLE(suffix##_grad, shape, color, sample, by_gradients(pad(dx, 3), pad(dy, 3)), float##n at, \
         float##axes dx, float##axes dy)
#define CUBE(suffix, shape, n, axes, color) \
  ACCESS(suffix, shape, color, with_face(at, face), 0, int##n at, int face) \
  ACCESS(suffix##_lod, shape, color, with_face(at, face), level, int##n at, int face, int level) \
  SAMPLE(suffix, shape, color, sample_cube, FIRST_LEVEL, float4 at) \
  SAMPLE(suffix##_lod, shape, color, sample_cube, at_lod(lod), float4 at, float lod)

CLFORGE_OCKL_COLORS(CLFORGE_OCKL_PLANES, PLANE)
CLFORGE_OCKL_DEPTHS(PLANE)
CLFORGE_OCKL_COLORS(CLFORGE_OCKL_CUBES, CUBE)
CLFORGE_OCKL_COLORS(CLFORGE_OCKL_BUFFERS, BUFFER)

#define STAMP(name, channel) \
  float4 __ockl_image_gather4##name##_2D(IMAGE, SAMPLER, float2 at) { \
    return ockl_gather(OPEN(image, 2d, float4), sampler, at, channel); \
  }
STAMP(r, 0)
STAMP(g, 1)
STAMP(b, 2)
STAMP(a, 3)
#undef STAMP

#define QUERY_width(image) dimensions_of(image).x
#define QUERY_height(image) dimensions_of(image).y
#define QUERY_depth(image) dimensions_of(image).z
#define QUERY_array_size layer_count
#define QUERY_num_mip_levels level_count
#define QUERY_channel_order(image) index_in(HSA_ORDERS, LENGTH(HSA_ORDERS), channel_order(image))
#define QUERY_channel_data_type(image) index_in(HSA_TYPES, LENGTH(HSA_TYPES), channel_type(image))

// HSA has no number for CL_UNORM_INT_101010_2, which gives -1.
INTERNAL int index_in(constant ushort *numbers, int count, uint number) {
  int index = count - 1;
  while (index >= 0 && numbers[index] != number)
    index--;
  return index;
}

#define STAMP(name, shape) \
  int __ockl_image_##name##_##shape(IMAGE) { return QUERY_##name(OCKL_IMAGE(shape, float4).image); }
CLFORGE_OCKL_QUERIES(STAMP)
#undef STAMP

#define STAMP(type) \
  EXPORT constant uint *clforge_descriptor(type handle) { return AS(constant uint *, handle); }
STAMP(sampler_t)
CLFORGE_OCKL_IMAGES(STAMP, read_only)
CLFORGE_OCKL_IMAGES(STAMP, write_only)
CLFORGE_OCKL_IMAGES(STAMP, read_write)
