// Decodes descriptors of images (T#), buffers (V#) and samplers (S#), and converts pixels. Memory
// is linear: the rows of every level follow each other, each padded to 256 bytes.

enum number { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, REAL = 7, SRGB = 9 };
enum type { TYPE_buffer, TYPE_1d = 8, TYPE_2d, TYPE_3d, TYPE_cube, TYPE_1darray, TYPE_2darray };

typedef struct {
  int channels, bytes; // `bytes` is a channel's size. Both are 0 if the format is not modelled.
  enum number number;
  uint swizzle;
} format;

static uint field(uint8 words, int first, int bits) {
  ulong pair = words[first / 32] | (ulong)words[first / 32 + 1 & 7] << 32;
  return (uint)(pair >> first % 32 & ((1UL << bits) - 1));
}

// The number of channels and the bytes in each, indexed by gfx9's data format.
static constant uchar2 DATA_FORMATS[16] = {[1] = {1, 1},  [2] = {1, 2},  [3] = {2, 1},
                                           [4] = {1, 4},  [5] = {2, 2},  [10] = {4, 1},
                                           [11] = {2, 4}, [12] = {4, 2}, [14] = {4, 4}};

static format split_format(uint data, uint number, uint swizzle) {
  uchar2 size = data < 16 ? DATA_FORMATS[data] : (uchar2)0;
  return (format){size.x, size.y, number, swizzle};
}

#define OF_BYTES(first, data) \
  [first] = {data, UNORM}, {data, SNORM}, {data, USCALED}, {data, SSCALED}, {data, UINT}, { \
    data, SINT \
  }
#define OF_SHORTS(first, data) \
  OF_BYTES(first, data), { data, REAL }
#define OF_WORDS(first, data) \
  [first] = {data, UINT}, {data, SINT}, { data, REAL }

// gfx9's data format and number format, indexed by the single format field of gfx10 and later.
static constant uchar2 JOINT_FORMATS[512] = {
    OF_BYTES(1, 1),   OF_SHORTS(7, 2),  OF_BYTES(14, 3),   OF_WORDS(20, 4),  OF_SHORTS(23, 5),
#if GENERATION == 10
    OF_BYTES(56, 10), OF_WORDS(62, 11), OF_SHORTS(65, 12), OF_WORDS(75, 14), [130] = {10, SRGB},
#else
    OF_BYTES(42, 10), OF_WORDS(48, 11), OF_SHORTS(51, 12), OF_WORDS(61, 14), [66] = {10, SRGB},
#endif
};

static format joint_format(uint number, uint swizzle) {
  return split_format(JOINT_FORMATS[number].x, JOINT_FORMATS[number].y, swizzle);
}

typedef struct {
  global uchar *base;
  format format;
  enum type type;
  int3 size; // size.z is the depth, or the number of layers.
  int first_level, last_level, first_layer, pitch;
} texture;

static texture open_texture(uint8 t) {
  uint swizzle = field(t, 96, 12);
  texture image = {(global uchar *)((t.s0 | (ulong)field(t, 32, 8) << 32) << 8),
                   .type = field(t, 124, 4)};
#if GENERATION == 9
  image.format = split_format(field(t, 52, 6), field(t, 58, 4), swizzle);
  image.size = as_int3((uint3)(field(t, 64, 14), field(t, 78, 14), field(t, 128, 13))) + 1;
  image.first_layer = (int)field(t, 160, 13);
  image.pitch = (int)field(t, 141, 16) + 1;
#elif GENERATION < 12
  image.format = joint_format(field(t, 52, GENERATION == 10 ? 9 : 8), swizzle);
  image.size = as_int3((uint3)(field(t, 62, 14), field(t, 78, 14), field(t, 128, 13))) + 1;
  image.first_layer = (int)field(t, 144, 13);
#else
  image.format = joint_format(field(t, 49, 8), swizzle);
  image.size = as_int3((uint3)(field(t, 62, 16), field(t, 78, 16), field(t, 128, 14))) + 1;
  image.first_layer = (int)field(t, 144, 14);
#endif
  image.first_level = (int)(GENERATION < 12 ? field(t, 108, 4) : field(t, 57, 5));
  image.last_level = (int)(GENERATION < 12 ? field(t, 112, 4) : field(t, 111, 5));
  // Neither tiles nor the other formats are modelled.
  if (field(t, 116, 5) != 0 || image.format.bytes == 0)
    __builtin_trap();
  return image;
}

static int3 size_of_level(const private texture *image, int level) {
  int3 size = max(image->size >> level, 1);
  return (int3)(size.xy, image->type == TYPE_3d ? size.z : image->size.z);
}

// Returns a pixel's address, or null outside the image. Levels count from the descriptor's first.
static global uchar *pixel_at(const private texture *image, int3 at, int level) {
  if (level < 0 || level > image->last_level - image->first_level)
    return 0;
  long bytes = (long)image->format.channels * image->format.bytes, start = 0;
  for (int passed = 0;; passed++) {
    int3 size = size_of_level(image, passed);
    long pitch = passed == 0 && image->pitch ? image->pitch * bytes : (size.x * bytes + 255) & -256;
    if (passed == image->first_level + level) {
      at.z += image->first_layer;
      long offset = start + ((long)at.z * size.y + at.y) * pitch + at.x * bytes;
      return any(as_uint3(at) >= as_uint3(size)) ? 0 : image->base + offset;
    }
    start += pitch * size.y * size.z;
  }
}

static format buffer_format(uint4 buffer) {
  uint8 v = (uint8)(buffer, (uint4)0);
  uint swizzle = field(v, 96, 12);
  format found = GENERATION == 9 ? split_format(field(v, 111, 4), field(v, 108, 3), swizzle)
                                 : joint_format(field(v, 108, GENERATION == 10 ? 7 : 6), swizzle);
  if (found.bytes == 0 || field(v, 126, 2) != 0)
    __builtin_trap();
  return found;
}

// Returns the address of a buffer's record, or null past the last record.
static global uchar *record_at(uint4 buffer, uint index, uint offset) {
  ulong base = buffer.x | (ulong)(buffer.y & 0xffff) << 32, stride = buffer.y >> 16 & 0x3fff;
  return index < buffer.z ? (global uchar *)(base + index * stride + offset) : 0;
}

typedef struct {
  int3 modes;
  bool is_unnormalized, magnifies_linearly, minifies_linearly;
  uint slice_filter, level_filter; // 0 is none, 1 nearest and 2 linear.
  float least_lod, greatest_lod;
} sampler_state;

static sampler_state open_sampler(uint4 sampler) {
  uint8 s = (uint8)(sampler, (uint4)0);
  int bits = GENERATION < 12 ? 12 : 13;
  // Only the transparent border is modelled.
  if (field(s, 126, 2) != 0)
    __builtin_trap();
  return (sampler_state){as_int3((uint3)(field(s, 0, 3), field(s, 3, 3), field(s, 6, 3))),
                         field(s, 15, 1),
                         field(s, 84, 1),
                         field(s, 86, 1),
                         field(s, 88, 2),
                         field(s, 90, 2),
                         (float)field(s, 32, bits) / 256,
                         (float)field(s, 32 + bits, bits) / 256};
}

static bool is_integer(format f) { return f.number == UINT || f.number == SINT; }

static uint read_channel(format f, const global uchar *pixel, int channel) {
  int spare = 32 - 8 * f.bytes;
  uint bits = 0;
  for (int byte = 0; byte < f.bytes; byte++)
    bits |= (uint)pixel[channel * f.bytes + byte] << 8 * byte;
  int with_sign = (int)(bits << spare) >> spare;
  double unit = bits / (double)(~0U >> spare);
  switch (f.number) {
  case SRGB:
    if (channel < 3)
      unit = srgb_to_linear(unit);
    return as_uint((float)unit);
  case UNORM:
    return as_uint((float)unit);
  case SNORM:
    return as_uint((float)fmax(with_sign / (double)(INT_MAX >> spare), -1));
  case UINT:
    return bits;
  case SINT:
    return with_sign;
  case REAL:
    return f.bytes == 2 ? as_uint((float)widen_half(as_half((ushort)bits))) : bits;
  default:
    __builtin_trap();
  }
}

// Reads and swizzles a pixel. If `pixel` is null, each stored channel reads as 0.
static __attribute__((noinline)) uint4 read_color(format f, const global uchar *pixel) {
  uint4 color = 0;
  for (int lane = 0; lane < 4; lane++) {
    int select = (int)(f.swizzle >> 3 * lane & 7);
    if (select == 1)
      color[lane] = is_integer(f) ? 1 : as_uint(1.0f);
    else if (select >= 4 && pixel)
      color[lane] = select - 4 < f.channels ? read_channel(f, pixel, select - 4) : JUNK;
  }
  return color;
}

// Converts a lane of a colour to a channel's bits. It traps on sRGB, which the hardware cannot
// store.
static uint channel_of(format f, uint bits) {
  int spare = 32 - 8 * f.bytes, greatest = INT_MAX >> spare;
  float x = as_float(bits);
  switch (f.number) {
  case UNORM:
    return (uint)to_unsigned(x * (float)(~0U >> spare), 8 * f.bytes, ROUND_rte);
  case SNORM:
    return (uint)to_signed(x * (float)greatest, 8 * f.bytes, ROUND_rte);
  case UINT:
    return min(bits, ~0U >> spare);
  case SINT:
    return clamp((int)bits, -greatest - 1, greatest);
  case REAL:
    return f.bytes == 2 ? as_ushort(REAL_TO_REAL(float, half, rte, x)) : bits;
  default:
    __builtin_trap();
  }
}

// Writes a pixel. Each channel takes the first lane of the colour that the swizzle maps to it.
static __attribute__((noinline)) void write_color(format f, global uchar *pixel, uint4 color) {
  for (int channel = 0; pixel && channel < f.channels; channel++) {
    uint bits = JUNK;
    for (int lane = 3; lane >= 0; lane--)
      if ((int)(f.swizzle >> 3 * lane & 7) == 4 + channel)
        bits = channel_of(f, color[lane]);
    for (int byte = 0; byte < f.bytes; byte++)
      pixel[channel * f.bytes + byte] = (uchar)(bits >> 8 * byte);
  }
}
