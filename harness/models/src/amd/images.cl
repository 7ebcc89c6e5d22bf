// The image and formatted buffer instructions. Coordinates, weights and levels of detail have eight
// fractional bits. A filter stops at the edges of a cube's face.

enum operation { LOAD, STORE, SAMPLE, SAMPLE_LOD, SAMPLE_GRADIENTS, GATHER };

// The operands of an instruction. Lanes that it does not have are 0.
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

// A test may look at each.
#ifndef OBSERVE
#define OBSERVE(instruction)
#endif

// The registers hold the lanes of the mask, one after the other.
static float4 pack(uint4 color, uint mask) {
  uint4 packed = JUNK;
  for (int lane = 0, next = 0; lane < 4; lane++)
    if (mask >> lane & 1)
      packed[next++] = color[lane];
  return as_float4(packed);
}

// The other lanes are 0, or from gfx12 on the first register's.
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

// -1 is the border.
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

// Where a sample lies in one level.
typedef struct {
  long3 first;
  int3 weight; // Of the next pixel along each axis, in 256ths.
  int level;
} footprint;

static footprint locate(const private texture *image, const private sampler_state *sampler,
                        float3 at, int level, int3 is_linear) {
  int3 size = size_of_level(image, level + image->first_level);
  footprint found = {.level = level};
  for (int axis = 0; axis < axes_of(image->type); axis++) {
    // An image that repeats, plainly or mirrored, is the same two sizes further on.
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

// In 256ths, and within the sampler's limits.
static int lod_of(const private instruction *i, const private texture *image,
                  const private sampler_state *sampler) {
  double lod = i->at.w;
  if (i->operation == SAMPLE_GRADIENTS) {
    double3 size =
        sampler->is_unnormalized ? 1 : convert_double3(size_of_level(image, image->first_level));
    double3 x = convert_double3(i->dx.xyz) * size, y = convert_double3(i->dy.xyz) * size;
    lod = log2(fmax(dot(x, x), dot(y, y))) / 2;
  }
  return (int)rint(256 * clamp(lod, (double)sampler->least_lod, (double)sampler->greatest_lod));
}

static uint4 sample(const private instruction *i, const private texture *image) {
  sampler_state sampler = open_sampler(i->sampler);
  float3 at = i->at.xyz;
  int layer = 0;
  if (image->type == TYPE_cube) {
    int face = convert_int_sat_rte(at.z);
    layer = clamp(face >> 3, 0, image->size.z / 6 - 1) * 6 + min(face & 7, 5);
    at.xy -= 1;
    sampler.modes = 2;
  } else if (image->type >= TYPE_1darray) {
    layer = clamp(convert_int_sat_rte(at[axes_of(image->type)]), 0, image->size.z - 1);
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
      sum += weight * convert_double4(as_float4(color));
    }
  }
  return as_uint4(convert_float4(sum));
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

// The parameters for some lanes, and a vector of them.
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
