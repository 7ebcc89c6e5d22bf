// Converts between a surface's pixels and colours, as the sampler and a typed write do. A colour is
// the bits of four floats, ints or uints, whichever suits the format.

// Clang has no name for CL_UNORM_INT_101010_2 here.
enum { UNORM_INT_101010_2 = 0x10E0 };

// The component that each channel holds, in the order of memory. 0 to 3 are red, green, blue and
// alpha. Luminance and intensity are stored from red, and read into several components.
enum { LUMINANCE = 4, INTENSITY, PADDING, STENCIL };

typedef struct {
  uchar count, holds[4];
} channel_order;

#define ORDER(name, count, ...) [CLK_##name - CLK_R] = {count, {__VA_ARGS__}}
static constant channel_order ORDERS[] = {
    ORDER(R, 1, 0),
    ORDER(A, 1, 3),
    ORDER(DEPTH, 1, 0),
    ORDER(LUMINANCE, 1, LUMINANCE),
    ORDER(INTENSITY, 1, INTENSITY),
    ORDER(RG, 2, 0, 1),
    ORDER(RA, 2, 0, 3),
    ORDER(Rx, 2, 0, PADDING),
    ORDER(DEPTH_STENCIL, 2, 0, STENCIL),
    ORDER(RGx, 3, 0, 1, PADDING),
    ORDER(RGB, 3, 0, 1, 2),
    ORDER(sRGB, 3, 0, 1, 2),
    ORDER(RGBx, 4, 0, 1, 2, PADDING),
    ORDER(sRGBx, 4, 0, 1, 2, PADDING),
    ORDER(RGBA, 4, 0, 1, 2, 3),
    ORDER(sRGBA, 4, 0, 1, 2, 3),
    ORDER(BGRA, 4, 2, 1, 0, 3),
    ORDER(sBGRA, 4, 2, 1, 0, 3),
    ORDER(ARGB, 4, 3, 0, 1, 2),
    ORDER(ABGR, 4, 3, 2, 1, 0),
};

enum number { UNORM, SNORM, UINT, SINT, REAL };

// A channel type. `word` is the bytes of a channel, or of the whole pixel if the type is packed.
// Only a packed type has the lowest bit and the width of each channel.
typedef struct {
  uchar number, word, lowest[4], bits[4];
} channel_type;

#define TYPE(name, ...) [(name) - CLK_SNORM_INT8] = {__VA_ARGS__}
static constant channel_type TYPES[] = {
    TYPE(CLK_UNORM_INT8, UNORM, 1),
    TYPE(CLK_UNORM_INT16, UNORM, 2),
    TYPE(CLK_SNORM_INT8, SNORM, 1),
    TYPE(CLK_SNORM_INT16, SNORM, 2),
    TYPE(CLK_UNSIGNED_INT8, UINT, 1),
    TYPE(CLK_UNSIGNED_INT16, UINT, 2),
    TYPE(CLK_UNSIGNED_INT32, UINT, 4),
    TYPE(CLK_SIGNED_INT8, SINT, 1),
    TYPE(CLK_SIGNED_INT16, SINT, 2),
    TYPE(CLK_SIGNED_INT32, SINT, 4),
    TYPE(CLK_HALF_FLOAT, REAL, 2),
    TYPE(CLK_FLOAT, REAL, 4),
    TYPE(CLK_UNORM_SHORT_565, UNORM, 2, {11, 5, 0}, {5, 6, 5}),
    TYPE(CLK_UNORM_SHORT_555, UNORM, 2, {10, 5, 0}, {5, 5, 5}),
    TYPE(CLK_UNORM_INT_101010, UNORM, 4, {20, 10, 0}, {10, 10, 10}),
    TYPE(UNORM_INT_101010_2, UNORM, 4, {22, 12, 2, 0}, {10, 10, 10, 2}),
    TYPE(CLK_UNORM_INT24, UNORM, 4, {0, 24}, {24, 8}),
};

typedef struct {
  channel_order order;
  channel_type type;
  bool is_srgb;
} pixel_format;

static pixel_format format_of(uint order, uint type) {
  bool is_srgb =
      order == CLK_sRGB || order == CLK_sRGBx || order == CLK_sRGBA || order == CLK_sBGRA;
  return (pixel_format){ORDERS[order - CLK_R], TYPES[type - CLK_SNORM_INT8], is_srgb};
}

static bool is_packed(const private pixel_format *format) { return format->type.bits[0] != 0; }

static int bytes_in_pixel(const private pixel_format *format) {
  return format->type.word * (is_packed(format) ? 1 : format->order.count);
}

// The bit field of one channel, within the word that starts at the byte `start` of its pixel.
typedef struct {
  enum number number;
  int holds, start, lowest, bits;
  uint mask;
  bool is_srgb;
} channel;

static channel channel_at(const private pixel_format *format, int index) {
  int holds = format->order.holds[index], word = format->type.word;
  int bits = is_packed(format) ? format->type.bits[index] : 8 * word;
  return (channel){.number = format->type.number,
                   .holds = holds,
                   .start = is_packed(format) ? 0 : index * word,
                   .lowest = format->type.lowest[index],
                   .bits = bits,
                   .mask = (uint)((1UL << bits) - 1),
                   .is_srgb = format->is_srgb && holds < 3};
}

// Reads a channel's bits from a pixel.
static uint load_channel(const global uchar *pixel, channel c) {
  uint word = 0;
  for (int byte = 0; 8 * byte < c.lowest + c.bits; byte++)
    word |= (uint)pixel[c.start + byte] << 8 * byte;
  return word >> c.lowest & c.mask;
}

// Converts a channel's bits to a component of a colour.
static uint decode(channel c, uint stored) {
  int with_sign = (int)(stored << (32 - c.bits)) >> (32 - c.bits);
  double unit = stored / (double)c.mask;
  switch (c.number) {
  case UNORM:
    return as_uint((float)(c.is_srgb ? srgb_to_linear(unit) : unit));
  case SNORM:
    return as_uint((float)fmax(with_sign / (double)(c.mask >> 1), -1));
  case UINT:
    return stored;
  case SINT:
    return with_sign;
  case REAL:
    return c.bits == 16 ? as_uint((float)widen_half(as_half((ushort)stored))) : stored;
  }
}

// Converts a component of a colour to a channel's bits, to nearest and with saturation.
static uint encode(channel c, uint component) {
  float x = as_float(component);
  int largest = (int)(c.mask >> 1);
  switch (c.number) {
  case UNORM:
    return (uint)to_unsigned(c.is_srgb ? linear_to_srgb(x) * c.mask : x * (float)c.mask, c.bits,
                             ROUND_rte);
  case SNORM:
    return (uint)to_signed(x * (float)largest, c.bits, ROUND_rte) & c.mask;
  case UINT:
    return min(component, c.mask);
  case SINT:
    return clamp((int)component, -largest - 1, largest) & c.mask;
  case REAL:
    return c.bits == 16 ? as_ushort(REAL_TO_REAL(float, half, rte, x)) : component;
  }
}

// Reads a pixel. A component that the format lacks is 0, or 1 if it is alpha.
static uint4 read_color(const private pixel_format *format, const global uchar *pixel) {
  bool is_integer = format->type.number == UINT || format->type.number == SINT;
  uint4 color = (uint4)(0, 0, 0, is_integer ? 1 : as_uint(1.0f));
  for (int index = 0; index < format->order.count; index++) {
    channel c = channel_at(format, index);
    if (c.holds == PADDING || c.holds == STENCIL)
      continue;
    uint component = decode(c, load_channel(pixel, c));
    if (c.holds == INTENSITY)
      color = component;
    else if (c.holds == LUMINANCE)
      color.xyz = component;
    else
      color[c.holds] = component;
  }
  return color;
}

// Writes a pixel. A stencil keeps its value, and padding becomes 0.
static void write_color(const private pixel_format *format, global uchar *pixel, uint4 color) {
  uchar bytes[16] = {0};
  for (int index = 0; index < format->order.count; index++) {
    channel c = channel_at(format, index);
    uint stored = c.holds == PADDING   ? 0
                  : c.holds == STENCIL ? load_channel(pixel, c)
                                       : encode(c, color[c.holds < LUMINANCE ? c.holds : 0]);
    for (int byte = 0; byte < format->type.word; byte++)
      bytes[c.start + byte] |= (uchar)(stored << c.lowest >> 8 * byte);
  }
  for (int byte = 0; byte < bytes_in_pixel(format); byte++)
    pixel[byte] = bytes[byte];
}
