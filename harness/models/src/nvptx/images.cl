// Surfaces and textures, as the PTX ISA and the CUDA programming guide describe them. A handle is
// the address of the image's descriptor, with the level in its top 16 bits.

typedef struct {
  global uchar *pixels;
  ulong row_pitch, slice_pitch;
  int3 size; // size.z is the depth, or the number of layers.
  uint type;
  int channels, channel_bytes;
} array;

static int count_channels(uint order) {
  switch (order) {
  case CLK_RG:
  case CLK_RA:
  case CLK_Rx:
    return 2;
  case CLK_RGBA:
  case CLK_BGRA:
  case CLK_ARGB:
  case CLK_ABGR:
  case CLK_RGBx:
    return 4;
  default:
    return 1;
  }
}

// Finds the CUDA array behind a handle. It traps unless the array has the instruction's geometry.
static array open_array(ulong handle, bool is_volume) {
  const global struct clforge_image *image = (global void *)(handle << 16 >> 16);
  int level = (int)(handle >> 48);
  struct clforge_image_level memory = ((global struct clforge_image_level *)image->levels)[level];
  if (is_volume != (image->depth > 1))
    __builtin_trap();
  int3 size = max(as_int3((uint3)(image->width, image->height, image->depth)) >> level, 1);
  size.z *= (int)image->layers;
  uint type = image->channel_type;
  int bytes = type == CLK_FLOAT ? 4 : type == CLK_UNORM_INT8 || type == CLK_SNORM_INT8 ? 1 : 2;
  return (array){(global uchar *)memory.pixels,
                 memory.row_pitch,
                 memory.slice_pitch,
                 size,
                 type,
                 count_channels(image->channel_order),
                 bytes};
}

// Returns the address of a pixel. With .trap, an access that is outside the surface or misaligned
// ends the kernel.
static global uchar *surface_bytes(ulong handle, bool is_volume, int x, int y, int z, int size) {
  array a = open_array(handle, is_volume);
  int3 at = (int3)(x / size, y, z);
  if (x < 0 || x % size != 0 || any(at < 0 || at >= a.size))
    __builtin_trap();
  return a.pixels + z * a.slice_pitch + y * a.row_pitch + x;
}

#define LAYERED int z, int x, int y
#define VOLUME int x, int y, int z
#define SURFACE_IN(geometry, place, is_volume, suffix, Raw, size, value, ...) \
  Raw MODEL(suld_##geometry##_##suffix##_trap)(ulong handle, place) { \
    Raw raw = 0; \
    __builtin_memcpy(&raw, surface_bytes(handle, is_volume, x, y, z, size), size); \
    return raw; \
  } \
  void MODEL(sust_b_##geometry##_##suffix##_trap)(ulong handle, place, __VA_ARGS__) { \
    Raw raw = value; \
    __builtin_memcpy(surface_bytes(handle, is_volume, x, y, z, size), &raw, size); \
  }
#define SURFACE(suffix, Raw, size, value, ...) \
  SURFACE_IN(2d_array, LAYERED, false, suffix, Raw, size, (Raw)value, __VA_ARGS__) \
  SURFACE_IN(3d, VOLUME, true, suffix, Raw, size, (Raw)value, __VA_ARGS__)
SURFACE(i8, ushort, 1, (r), ushort r)
SURFACE(i16, ushort, 2, (r), ushort r)
SURFACE(i32, uint, 4, (r), uint r)
SURFACE(v2i32, uint2, 8, (r, g), uint r, uint g)
SURFACE(v4i32, uint4, 16, (r, g, b, a), uint r, uint g, uint b, uint a)

static double texel_channel(array a, int3 at, int channel) {
  at = clamp(at, 0, a.size - 1);
  uint bits = 0;
  __builtin_memcpy(&bits,
                   a.pixels + at.z * a.slice_pitch + at.y * a.row_pitch +
                       (long)(at.x * a.channels + channel) * a.channel_bytes,
                   a.channel_bytes);
  switch (a.type) {
  case CLK_UNORM_INT8:
    return bits / 255.0;
  case CLK_UNORM_INT16:
    return bits / 65535.0;
  case CLK_SNORM_INT8:
    return (char)bits / 127.0;
  case CLK_SNORM_INT16:
    return (short)bits / 32767.0;
  case CLK_HALF_FLOAT:
    return widen_half(as_half((ushort)bits));
  default:
    return as_float(bits);
  }
}

// Multiplies two filter weights, which have eight fractional bits by the CUDA programming guide.
// The rounding of the products, and that of the results in `rounded_as`, match an H100's.
static int share_of(int whole, int weight) { return (whole * weight + 128) >> 8; }

static int weight_of(int3 fraction, int3 step) {
  int slice = step.z ? fraction.z : 256 - fraction.z;
  int column = step.x ? share_of(slice, fraction.x) : slice - share_of(slice, fraction.x);
  int diagonal = share_of(column, step.x ? fraction.y : 256 - fraction.y);
  return step.x == step.y ? diagonal : column - diagonal;
}

static double rounded_as(uint type, double sum) {
  switch (type) {
  case CLK_FLOAT:
    return sum;
  case CLK_HALF_FLOAT:
    return round_to_format(sum, FORMAT_half, ROUND_rte);
  case CLK_SNORM_INT8:
  case CLK_SNORM_INT16:
    return fmax(rint(sum * 32767) / 32767, -1.0);
  default:
    return rint(sum * 65535) / 65535;
  }
}

static float4 linear_filter(array a, float3 at) {
  int3 fixed = CAST(int3, floor((CAST(double3, at) - 0.5) * 256 + 0.5));
  float4 color = as_float(JUNK);
  for (int channel = 0; channel < a.channels; channel++) {
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
      int3 step = (int3)(corner, corner >> 1, corner >> 2) & 1;
      int weight = weight_of(fixed & 255, step);
      if (weight != 0)
        sum += weight * texel_channel(a, (fixed >> 8) + step, channel) / 256;
    }
    color[channel] = (float)rounded_as(a.type, sum);
  }
  return color;
}

float4 MODEL(tex_unified_2d_array_v4f32_f32)(ulong handle, int layer, float x, float y) {
  return linear_filter(open_array(handle, false), (float3)(x, y, (float)layer + 0.5f));
}

float4 MODEL(tex_unified_3d_v4f32_f32)(ulong handle, float x, float y, float z) {
  return linear_filter(open_array(handle, true), (float3)(x, y, z));
}
