// The binding tables, the sampler and typed writes. A surface's state is an image's descriptor, and
// a sampler's is its bits. The filters are OpenCL's equations: Intel's fixed-point steps are not
// modelled.

enum table { WRITABLE = 1, READ_ONLY = 2, SAMPLERS = 8 };

typedef struct {
  uint table, index;
  ulong state;
  int axes, is_array;
} binding;
_Static_assert(sizeof(binding) == 24, "the compiler makes room for three words");
typedef const private binding *bound;

void model_bind(private binding *slot, uint table, uint index, ulong state, int axes,
                int is_array) {
  *slot = (binding){table, index, state, axes, is_array};
}

// Finds the binding that an address space names. Its low 16 bits are the index, and those above
// them the table plus one.
__attribute__((noinline)) bound model_find(bound all, int count, uint space) {
  for (int i = 0; i < count; i++)
    if (all[i].table == (space >> 16) - 1 && all[i].index == (space & 0xffff))
      return all + i;
  __builtin_trap();
}

// Returns the bits of a constant sampler. The hardware's address modes, from 0, are wrap, mirror,
// clamp and border.
ulong model_constant_sampler(uint mode, uint is_linear, uint is_normalized) {
  uint4 modes = (uint4)(CLK_ADDRESS_REPEAT, CLK_ADDRESS_MIRRORED_REPEAT, CLK_ADDRESS_CLAMP_TO_EDGE,
                        CLK_ADDRESS_CLAMP);
  return modes[mode] | (is_linear ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST) | (is_normalized != 0);
}

typedef const global struct clforge_image *surface;

// The properties of an image that the driver passes as implicit arguments.
#define FIELD(name, value) \
  uint model_get_image_##name(ulong state) { \
    surface s = (surface)state; \
    return value; \
  }
FIELD(width, s->width)
FIELD(height, s->height)
FIELD(depth, s->depth)
FIELD(array_size, s->layers)
FIELD(num_mip_levels, s->level_count > 1 ? s->level_count : 0)
FIELD(num_samples, s->samples)
FIELD(channel_order, s->channel_order)
FIELD(channel_data_type, s->channel_type)

static uint mode_of(ulong sampler) { return sampler & 0xe; }

uint model_get_address_mode(ulong sampler) {
  uint mode = mode_of(sampler);
  return mode == CLK_ADDRESS_CLAMP ? 1 : mode == CLK_ADDRESS_CLAMP_TO_EDGE ? 2 : mode / 2;
}
uint model_is_normalized_coords(ulong sampler) { return sampler & CLK_NORMALIZED_COORDS_TRUE; }
uint model_get_snap_wa_reqd(ulong sampler) {
  return mode_of(sampler) == CLK_ADDRESS_CLAMP && !(sampler & CLK_FILTER_LINEAR);
}

static surface surface_of(bound image) {
  if (image->table != WRITABLE && image->table != READ_ONLY)
    __builtin_trap();
  return (surface)image->state;
}

// Returns the size of a mip level. Its z is the depth, or the number of layers.
static int3 size_of(surface s, int level) {
  int3 size = max(as_int3((uint3)(s->width, s->height, s->depth)) >> level, 1);
  return (int3)(size.xy, size.z * (int)s->layers);
}

static bool is_integer(surface s) {
  return s->channel_type >= CLK_SIGNED_INT8 && s->channel_type <= CLK_UNSIGNED_INT32;
}

// Returns the address of a pixel, or null outside the surface. `at.w` is the sample.
static global uchar *pixel_at(surface s, const private pixel_format *format, int4 at, int level) {
  if ((uint)level >= s->level_count ||
      any(as_uint4(at) >= (uint4)(as_uint3(size_of(s, level)), s->samples)))
    return 0;
  struct clforge_image_level memory = ((global struct clforge_image_level *)s->levels)[level];
  ulong in_row = ((ulong)at.x * s->samples + at.w) * bytes_in_pixel(format);
  return (global uchar *)memory.pixels + at.z * memory.slice_pitch + at.y * memory.row_pitch +
         in_row;
}

// Reads a colour, which is all zeros outside the surface.
static __attribute__((noinline)) uint4 load(surface s, int4 at, int level) {
  pixel_format format = format_of(s->channel_order, s->channel_type);
  const global uchar *pixel = pixel_at(s, &format, at, level);
  return pixel ? read_color(&format, pixel) : 0;
}

// Returns the column, the row, the slice or layer, and the sample that an instruction names. A 1D
// array has its layer in v. A coordinate that the surface lacks is ignored.
static int4 place_of(bound image, int3 at, int sample) {
  if (image->axes == 1)
    return (int4)(at.x, 0, image->is_array ? at.y : 0, sample);
  return (int4)(at.xy, image->axes == 3 || image->is_array ? at.z : 0, sample);
}

__attribute__((noinline)) void model_typedwrite(bound image, int u, int v, int r, int level,
                                                float red, float green, float blue, float alpha) {
  if (image->table != WRITABLE)
    __builtin_trap();
  surface s = surface_of(image);
  pixel_format format = format_of(s->channel_order, s->channel_type);
  global uchar *pixel = pixel_at(s, &format, place_of(image, (int3)(u, v, r), 0), level);
  if (pixel)
    write_color(&format, pixel, as_uint4((float4)(red, green, blue, alpha)));
}

// On the hardware, a pixel's multisample control words say where its samples lie. In the model they
// only identify the pixel.
static uint2 control_of(int4 at) { return (uint2)(at.x + (at.z << 20), ~at.y) & 0x3fffffff; }

float4 model_ldmcsptr_v4f32_i32(int u, int v, int r, int level, bound image) {
  return as_float4((uint4)(control_of(place_of(image, (int3)(u, v, r), 0)), JUNK, JUNK));
}

static __attribute__((noinline)) uint4 load_sample(bound image, int3 point, int level, int sample,
                                                   uint2 control) {
  int4 at = place_of(image, point, sample);
  return all(control == control_of(at)) ? load(surface_of(image), at, level) : JUNK;
}

static __attribute__((noinline)) uint4 load_pixel(bound image, int3 point, int level) {
  return load(surface_of(image), place_of(image, point, 0), level);
}

uint4 model_sampleinfoptr(bound image) { return (uint4)(surface_of(image)->samples, 0, 0, 0); }

// Converts a coordinate to pixels, and clamps it so that an int can hold its index.
static float in_pixels(ulong sampler, float s, int size) {
  if (mode_of(sampler) == CLK_ADDRESS_REPEAT)
    s -= floor(s);
  if (mode_of(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
    s = fabs(s - 2 * rint(s / 2));
  return (float)fmin(fmax(sampler & CLK_NORMALIZED_COORDS_TRUE ? s * (float)size : s, -2), 0x1p23f);
}

// Applies the sampler's address mode to an index. The result is -1 for the border.
static int wrap(ulong sampler, int index, int size) {
  if (mode_of(sampler) == CLK_ADDRESS_REPEAT)
    return (index % size + size) % size;
  int inside = clamp(index, 0, size - 1);
  return mode_of(sampler) == CLK_ADDRESS_CLAMP && inside != index ? -1 : inside;
}

// Returns the border colour: transparent black, or opaque black if the format cannot hold an alpha.
static uint4 border_of(surface s) {
  uint order = s->channel_order;
  bool is_opaque = order == CLK_R || order == CLK_RG || order == CLK_RGB || order == CLK_sRGB ||
                   order == CLK_LUMINANCE;
  return (uint4)(0, 0, 0, !is_opaque ? 0 : is_integer(s) ? 1 : as_uint(1.0f));
}

static __attribute__((noinline)) uint4 filter_level(bound image, ulong sampler, float3 point,
                                                    int level) {
  surface s = surface_of(image);
  int3 size = size_of(s, level), at = 0;
  if (image->is_array)
    at.z = clamp(REAL_TO_INTEGER(float, int, rte, point[image->axes]), 0, size.z - 1);
  bool is_linear = (sampler & CLK_FILTER_LINEAR) && !is_integer(s);
  double4 sum = -0.0;
  for (int corner = 0; corner < 1 << image->axes; corner++) {
    double weight = 1;
    for (int axis = 0; axis < image->axes; axis++) {
      float u = in_pixels(sampler, point[axis], size[axis]) - (is_linear ? 0.5f : 0);
      int step = corner >> axis & 1;
      at[axis] = wrap(sampler, (int)floor(u) + step, size[axis]);
      weight *= step ? (double)u - floor(u) : 1 - ((double)u - floor(u));
    }
    uint4 color = any(at < 0) ? border_of(s) : load(s, (int4)(at, 0), level);
    if (!is_linear)
      return color;
    if (weight != 0)
      sum += weight * CAST(double4, as_float4(color));
  }
  return as_uint4(CAST(float4, sum));
}

// Samples an image at a level of detail. The sampler's limits apply to every level, 0 included.
static __attribute__((noinline)) uint4 sample(bound image, bound state, float3 point, double lod) {
  if (state->table != SAMPLERS)
    __builtin_trap();
  surface s = surface_of(image);
  ulong sampler = state->state;
  double least = (ushort)(sampler >> CLFORGE_LOD_MIN_SHIFT),
         most = (ushort)(~sampler >> CLFORGE_LOD_MAX_SHIFT);
  lod = fmin(fmin(fmax(lod, least / CLFORGE_LOD_STEPS), most / CLFORGE_LOD_STEPS),
             s->level_count - 1.0);
  if (!(sampler & CLFORGE_MIP_FILTER_LINEAR) || is_integer(s) || lod == floor(lod))
    return filter_level(image, sampler, point, (int)rint(lod));
  double4 fine = CAST(double4, as_float4(filter_level(image, sampler, point, (int)lod)));
  double4 coarse = CAST(double4, as_float4(filter_level(image, sampler, point, (int)lod + 1)));
  double share = lod - floor(lod);
  return as_uint4(CAST(float4, (1 - share) * fine + share * coarse));
}

static __attribute__((noinline)) double lod_of(bound image, bound sampler, float3 dx, float3 dy) {
  double2 squares = 0;
  for (int axis = 0; axis < image->axes; axis++) {
    int size =
        sampler->state & CLK_NORMALIZED_COORDS_TRUE ? size_of(surface_of(image), 0)[axis] : 1;
    double2 pixels = (double2)(dx[axis], dy[axis]) * size;
    squares += pixels * pixels;
  }
  return exact_log2(fmax(squares.x, squares.y)) / 2;
}

// Each read ends in three offsets, which a load adds to its coordinates. A sample traps unless its
// offsets, its cube index and its least level of detail are 0, as the library never passes others.
#define OFFSETS int du, int dv, int dr
#define READS(suffix, Color) \
  Color model_ldptr_##suffix(int u, int v, int level, int r, bound image, OFFSETS) { \
    return as_##Color(load_pixel(image, (int3)(u + du, v + dv, r + dr), level)); \
  } \
  Color model_ldmsptr_##suffix(int index, uint low, uint high, int u, int v, int r, int level, \
                               bound image, OFFSETS) { \
    return as_##Color( \
        load_sample(image, (int3)(u + du, v + dv, r + dr), level, index, (uint2)(low, high))); \
  } \
  Color model_sampleLptr_##suffix##_f32(float lod, float u, float v, float r, float cube, \
                                        bound image, bound sampler, OFFSETS) { \
    if (cube != 0 || (du | dv | dr) != 0) \
      __builtin_trap(); \
    return as_##Color(sample(image, sampler, (float3)(u, v, r), lod)); \
  } \
  Color model_sampleDptr_##suffix##_f32(float u, float ux, float uy, float v, float vx, float vy, \
                                        float r, float rx, float ry, float cube, float least, \
                                        bound image, bound sampler, OFFSETS) { \
    if (cube != 0 || least != 0 || (du | dv | dr) != 0) \
      __builtin_trap(); \
    double lod = lod_of(image, sampler, (float3)(ux, vx, rx), (float3)(uy, vy, ry)); \
    return as_##Color(sample(image, sampler, (float3)(u, v, r), lod)); \
  }
READS(v4f32, float4)
READS(v4i32, uint4)
