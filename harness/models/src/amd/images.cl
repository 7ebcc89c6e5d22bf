// The image and formatted buffer instructions. Coordinates, weights and levels of detail have eight
// fractional bits. A filter stops at the edges of a cube's face.

enum operation { LOAD, STORE, SAMPLE, SAMPLE_LOD, SAMPLE_GRADIENTS, GATHER };

// The operands of an image instruction. A lane that the instruction lacks is 0.
typedef struct {
  enum operation operation;
  enum type type;
  uint mask;
  int level;
  int4 index;
  float4 at, dx, dy, data; // The last lane of `at` is the level of detail.
  uint4 sampler;
  uint8 resource;
} instruction;

// A test may define OBSERVE to record each instruction.
#ifndef OBSERVE
#define OBSERVE(instruction)
#endif

// Packs the lanes of a colour that the mask selects into consecutive registers.
static float4 pack(uint4 color, uint mask) {
  uint4 packed = JUNK;
  for (int lane = 0, next = 0; lane < 4; lane++)
    if (mask >> lane & 1)
      packed[next++] = color[lane];
  return as_float4(packed);
}

// Spreads consecutive registers over the lanes that the mask selects. Any other lane is 0, or from
// gfx12 on a copy of the first register.
static uint4 unpack(float4 data, uint mask) {
  uint4 color = GENERATION < 12 ? 0 : as_uint(data.x);
  for (int lane = 0, next = 0; lane < 4; lane++)
    if (mask >> lane & 1)
      color[lane] = as_uint(data[next++]);
  return color;
}

static int axes_of(enum type type) {
  return type == TYPE_3d ? 3 : type == TYPE_1d || type == TYPE_1darray ? 1 : 2;
}

// Applies an address mode to an index. The result is -1 for the border.
static int wrap(long index, int size, int mode) {
  long period = mode == 1 ? 2L * size : size, turned = (index % period + period) % period;
  switch (mode) {
  case 0:
  case 1:
    return (int)(turned < size ? turned : period - 1 - turned);
  case 2:
    return (int)clamp(index, 0L, size - 1L);
  case 6:
    return index >= 0 && index < size ? (int)index : -1;
  default:
    __builtin_trap();
  }
}

// The pixels of one mip level that a sample covers.
typedef struct {
  long3 first;
  int3 weight; // The weight of the second pixel along each axis, in 256ths.
  int level;
} footprint;

static footprint locate(const private texture *image, const private sampler_state *sampler,
                        float3 at, int level, int3 is_linear) {
  int3 size = size_of_level(image, level + image->first_level);
  footprint found = {.level = level};
  for (int axis = 0; axis < axes_of(image->type); axis++) {
    // A repeated image has a period of two sizes, whether it is mirrored or not.
    bool repeats = sampler->modes[axis] < 2 && !sampler->is_unnormalized;
    double near = repeats ? at[axis] - 2 * trunc(at[axis] / 2) : at[axis];
    double pixels = near * (sampler->is_unnormalized ? 1 : size[axis]);
    long fixed =
        (long)fmin(fmax(rint(256 * pixels), -0x1p60), 0x1p60) - (is_linear[axis] ? 128 : 0);
    found.first[axis] = fixed >> 8;
    found.weight[axis] = is_linear[axis] ? (int)(fixed & 255) : 0;
  }
  return found;
}

static __attribute__((noinline)) uint4 tap(const private texture *image,
                                           const private sampler_state *sampler,
                                           const private footprint *f, int layer, int corner) {
  int3 size = size_of_level(image, f->level + image->first_level), at = (int3)(0, 0, layer);
  for (int axis = 0; axis < axes_of(image->type); axis++)
    at[axis] = wrap(f->first[axis] + (corner >> axis & 1), size[axis], sampler->modes[axis]);
  return read_color(image->format, any(at < 0) ? 0 : pixel_at(image, at, f->level));
}

// Returns the level of detail in 256ths, clamped to the sampler's limits.
static int lod_of(const private instruction *i, const private texture *image,
                  const private sampler_state *sampler) {
  double lod = i->at.w;
  if (i->operation == SAMPLE_GRADIENTS) {
    double3 size =
        sampler->is_unnormalized ? 1 : CAST(double3, size_of_level(image, image->first_level));
    double3 x = CAST(double3, i->dx.xyz) * size, y = CAST(double3, i->dy.xyz) * size;
    x *= x, y *= y;
    lod = exact_log2(fmax(x.x + x.y + x.z, y.x + y.y + y.z)) / 2;
  }
  return (int)rint(256 * fmin(fmax(lod, sampler->least_lod), sampler->greatest_lod));
}

static uint4 sample(const private instruction *i, const private texture *image) {
  sampler_state sampler = open_sampler(i->sampler);
  float3 at = i->at.xyz;
  int layer = 0;
  if (image->type == TYPE_cube) {
    int face = REAL_TO_INTEGER(float, int, rte, at.z);
    layer = clamp(face >> 3, 0, image->size.z / 6 - 1) * 6 + min(face & 7, 5);
    at.xy -= 1;
    sampler.modes = 2;
  } else if (image->type >= TYPE_1darray) {
    layer = clamp(REAL_TO_INTEGER(float, int, rte, at[axes_of(image->type)]), 0, image->size.z - 1);
  }

  if (i->operation == GATHER) {
    footprint f = locate(image, &sampler, at, 0, 1);
    uint channel = ctz(i->mask);
    return (uint4)(tap(image, &sampler, &f, layer, 2)[channel],
                   tap(image, &sampler, &f, layer, 3)[channel],
                   tap(image, &sampler, &f, layer, 1)[channel],
                   tap(image, &sampler, &f, layer, 0)[channel]);
  }

  int lod = lod_of(i, image, &sampler);
  bool is_linear = lod > 0 ? sampler.minifies_linearly : sampler.magnifies_linearly;
  int3 filters =
      (int3)(is_linear, is_linear, sampler.slice_filter ? sampler.slice_filter == 2 : is_linear);
  lod = sampler.level_filter == 0 ? 0 : min(lod, 256 * (image->last_level - image->first_level));
  if (sampler.level_filter == 1)
    lod = (lod + 127) & -256;

  double4 sum = -0.0;
  for (int level = lod >> 8; level <= (lod + 255) >> 8; level++) {
    footprint f = locate(image, &sampler, at, level, filters);
    for (int corner = 0; corner < 8; corner++) {
      int3 weights = (corner & (int3)(1, 2, 4)) != 0 ? f.weight : 256 - f.weight;
      double weight = 0x1p-32 * (256 - abs(lod - 256 * level)) * weights.x * weights.y * weights.z;
      if (weight == 0)
        continue;
      uint4 color = tap(image, &sampler, &f, layer, corner);
      if (weight == 1)
        return color;
      if (is_integer(image->format))
        return JUNK;
      sum += weight * CAST(double4, as_float4(color));
    }
  }
  return as_uint4(CAST(float4, sum));
}

static __attribute__((noinline)) float4 transfer(instruction i) {
  OBSERVE(i);
  format f;
  global uchar *pixel;
  if (i.type == TYPE_buffer) {
    f = buffer_format(i.resource.lo);
    pixel = record_at(i.resource.lo, i.index.x, i.index.y);
  } else {
    texture image = open_texture(i.resource);
    if (image.type != i.type)
      __builtin_trap();
    f = image.format;
    pixel = pixel_at(&image, i.type == TYPE_1darray ? i.index.xzy : i.index.xyz, i.level);
  }
  if (i.operation == STORE)
    write_color(f, pixel, unpack(i.data, i.mask));
  return i.operation == LOAD && pixel ? pack(read_color(f, pixel), i.mask) : 0;
}

static __attribute__((noinline)) float4 filter(instruction i) {
  OBSERVE(i);
  texture image = open_texture(i.resource);
  if (image.type != i.type)
    __builtin_trap();
  return pack(sample(&i, &image), i.operation == GATHER ? 15 : i.mask);
}

// TAKEn declares n parameters, and GIVEn lists them as three lanes of a vector.
#define TAKE1(type, name) type name##0
#define TAKE2(type, name) type name##0, type name##1
#define TAKE3(type, name) type name##0, type name##1, type name##2
#define GIVE1(name) name##0, 0, 0
#define GIVE2(name) name##0, name##1, 0
#define GIVE3(name) name##0, name##1, name##2

#define FLAGS uint fail __attribute__((unused)), uint cache __attribute__((unused))

#define ACCESS(mip, geometry, n, at_level, ...) \
  float4 MODEL(image_load##mip##geometry)(uint mask, __VA_ARGS__, uint8 t, FLAGS) { \
    return transfer( \
        (instruction){LOAD, TYPE##geometry, mask, at_level, {GIVE##n(at), 0}, .resource = t}); \
  } \
  void MODEL(image_store##mip##geometry)(float4 data, uint mask, __VA_ARGS__, uint8 t, FLAGS) { \
    transfer((instruction){ \
        STORE, TYPE##geometry, mask, at_level, {GIVE##n(at), 0}, .data = data, .resource = t}); \
  }
#define FILTER(name, operation, geometry, operands, ...) \
  float4 MODEL(image_##name##geometry)(uint mask, __VA_ARGS__, uint8 t, uint4 s, bool in_pixels, \
                                       FLAGS) { \
    s.x |= in_pixels << 15; \
    return filter((instruction){operation, TYPE##geometry, mask, SPREAD operands, .sampler = s, \
                                .resource = t}); \
  }
#define SPREAD(...) __VA_ARGS__

// A geometry has `n` coordinates, and its gradients have `axes` lanes.
#define GEOMETRY(geometry, n, axes) \
  ACCESS(, geometry, n, 0, TAKE##n(int, at)) \
  ACCESS(_mip, geometry, n, level, TAKE##n(int, at), int level) \
  FILTER(sample_lz, SAMPLE, geometry, (.at = {GIVE##n(at), 0}), TAKE##n(float, at)) \
  FILTER(sample_l, SAMPLE_LOD, geometry, (.at = {GIVE##n(at), lod}), TAKE##n(float, at), \
         float lod) \
  FILTER(sample_d, SAMPLE_GRADIENTS, geometry, \
         (.at = {GIVE##n(at), 0}, .dx = {GIVE##axes(dx), 0}, .dy = {GIVE##axes(dy), 0}), \
         TAKE##axes(float, dx), TAKE##axes(float, dy), TAKE##n(float, at))
GEOMETRY(_1d, 1, 1)
GEOMETRY(_1darray, 2, 1)
GEOMETRY(_2d, 2, 2)
GEOMETRY(_2darray, 3, 2)
GEOMETRY(_3d, 3, 3)
GEOMETRY(_cube, 3, 2)
FILTER(gather4_lz, GATHER, _2d, (.at = {GIVE2(at), 0}), TAKE2(float, at))

#define BUFFER uint4 v, int index, int offset, int more, uint cache __attribute__((unused))
#define RECORD .index = {index, offset + more, 0, 0}, .resource = (uint8)(v, (uint4)0)

float4 MODEL(struct_buffer_load_format)(BUFFER) {
  return transfer((instruction){LOAD, .mask = 15, RECORD});
}

void MODEL(struct_buffer_store_format)(float4 data, BUFFER, uint lanes) {
  transfer((instruction){STORE, .mask = (1U << lanes) - 1, RECORD, .data = data});
}
