// printf for a kernel that clang compiles for a CPU or for NVIDIA's GPUs. It splits each vector
// into its components, and leaves the scalars to the platform's own printf.
#include <stdarg.h>

#include "support/stock_output.h"

// The longest conversion that is rewritten, up to its vector specifier.
enum { MAX_PREFIX = 24 };

static int is_one_of(char c, const char *set) {
  while (*set != 0 && *set != c)
    set++;
  return *set != 0;
}

static const char *skip(const char *text, const char *set) {
  while (is_one_of(*text, set))
    text++;
  return text;
}

// The end of a conversion's flags, width and precision. `start` is its percent sign.
static const char *after_precision(const char *start) { return skip(start + 1, "-+ #0123456789."); }

#define VECTOR_OF(type, lanes) type __attribute__((ext_vector_type(lanes)))
#define READ_LANES(type, field, lanes) \
  case lanes: { \
    typedef VECTOR_OF(type, lanes) vector; \
    const vector value = va_arg(*arguments, vector); \
    for (int i = 0; i < lanes; i++) \
      components[i].field = value[i]; \
    return lanes; \
  }
#define READ(type, field) \
  switch (lanes) { \
    READ_LANES(type, field, 2) \
    READ_LANES(type, field, 3) \
    READ_LANES(type, field, 4) \
    READ_LANES(type, field, 8) \
    READ_LANES(type, field, 16) \
  default: \
    return 0; \
  }

// Takes a vector whose components have `size` bytes, and extends them. Returns their number, which
// is 0 if there is no such type.
static int read_vector(va_list *arguments, int lanes, int size, int is_real,
                       union scalar *components) {
  switch (is_real ? -size : size) {
  case 1:
    READ(unsigned char, integer);
  case 2:
    READ(short, integer);
  case 4:
    READ(int, integer);
  case 8:
    READ(long, integer);
  case -2:
    READ(_Float16, real);
  case -4:
    READ(float, real);
  case -8:
    READ(double, real);
  default:
    return 0;
  }
}

// Applies the length modifier `hh` or `h`, so that the platform needs neither. CUDA's vprintf loses
// its place among the arguments at `hh`.
static long narrowed(long value, int size, int is_signed) {
  const long span = 1L << 8 * size, low = value & (span - 1);
  return is_signed && 2 * low >= span ? low - span : low;
}

// Prints the conversion that starts at `start`, and returns its end, or null if it is not valid.
static const char *convert(struct output *out, const char *start, va_list *arguments) {
  const char *vector = after_precision(start);
  const char *length = *vector == 'v' ? skip(vector + 1, "0123456789") : vector;
  const char *letter = skip(length, "hlzt");
  const int is_real = is_one_of(*letter, "aAeEfFgG"), is_half_word = *length == 'h';
  const int size = letter == length   ? 4
                   : !is_half_word    ? 8
                   : length[1] == 'h' ? 1
                   : length[1] == 'l' ? 4
                                      : 2;
  if (vector - start > MAX_PREFIX || !(is_real || is_one_of(*letter, "diouxXcsp%")))
    return 0;

  // The same conversion for one scalar, after the comma that parts two components.
  char text[MAX_PREFIX + 5] = ",", *end = text + 1;
  while (start < vector)
    *end++ = *start++;
  if (size == 8 && !is_real)
    *end++ = 'l';
  *end = *letter;

  union scalar components[16] = {{0}};
  const enum kind kind = is_real ? REAL : is_one_of(*letter, "sp") || size == 8 ? LONG : INT;
  int count = 1;
  if (length != vector) {
    const int lanes =
        length - vector == 2 ? vector[1] - '0' : 10 * (vector[1] - '0') + vector[2] - '0';
    count = *letter == 's' ? 0 : read_vector(arguments, lanes, size, is_real, components);
  } else if (*letter == '%') {
    return put_text(out, letter, 1), letter + 1;
  } else if (*letter == 's') {
    components[0].integer = (long)(const char *)va_arg(*arguments, literal);
  } else if (is_real) {
    components[0].real = va_arg(*arguments, double);
  } else {
    components[0].integer = kind == LONG ? va_arg(*arguments, long) : va_arg(*arguments, int);
  }
  for (int i = 0; i < count; i++) {
    if (size < 4 && is_one_of(*letter, "diouxX"))
      components[i].integer = narrowed(components[i].integer, size, is_one_of(*letter, "di"));
    put_scalar(out, i == 0 ? text + 1 : text, kind, components[i]);
  }
  return count > 0 ? letter + 1 : 0;
}

static int has_vectors(const char *format) {
  while (*format != 0) {
    if (*format == '%') {
      format = after_precision(format);
      if (*format == 'v')
        return 1;
    }
    format += *format != 0;
  }
  return 0;
}

int printf(literal given, ...) {
  const char *format = (const char *)given;
  va_list arguments;
  va_start(arguments, given);
#ifndef __NVPTX__
  // A link with no internalising makes this the printf of the host program too, which must not
  // notice.
  if (!has_vectors(format)) {
    const int count = vprintf(format, arguments);
    va_end(arguments);
    return count;
  }
#endif
  struct output out;
  start_output(&out);
  while (format != 0 && *format != 0) {
    const char *text = format;
    while (*format != 0 && *format != '%')
      format++;
    put_text(&out, text, (int)(format - text));
    if (*format == '%')
      format = convert(&out, format, &arguments);
  }
  va_end(arguments);
  return finish_output(&out) && format != 0 ? 0 : -1;
}
