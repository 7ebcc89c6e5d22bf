// Where stock_print.c sends its text and its scalars: to the C library, or to CUDA's vprintf.
#pragma once

union scalar {
  long integer;
  double real;
};

// The type in which a variadic function takes a scalar.
enum kind { INT, LONG, REAL };

#ifdef __NVPTX__

// The type of a string literal of OpenCL C.
typedef const __attribute__((address_space(4))) char *literal;

// `arguments` has each value at its own alignment.
int vprintf(const char *format, const void *arguments);

// One call of vprintf that is being put together, so that the lines of work-items do not mix. CUDA
// takes at most 32 arguments in a call.
enum { MAX_TEXT = 512, MAX_ARGUMENTS = 32, MAX_CONVERSION = 32 };
struct output {
  char format[MAX_TEXT + 1];
  _Alignas(8) char arguments[8 * MAX_ARGUMENTS];
  int length, count, bytes, has_failed;
};

static void start_output(struct output *out) {
  out->length = out->count = out->bytes = out->has_failed = 0;
}

static void flush(struct output *out) {
  out->format[out->length] = 0;
  out->has_failed |= vprintf(out->format, out->arguments) < 0;
  out->length = out->count = out->bytes = 0;
}

static void put_text(struct output *out, const char *text, int length) {
  for (int i = 0; i < length; i++) {
    if (out->length + 2 > MAX_TEXT)
      flush(out);
    if (text[i] == '%')
      out->format[out->length++] = '%';
    out->format[out->length++] = text[i];
  }
}

static void put_scalar(struct output *out, const char *conversion, enum kind kind,
                       union scalar value) {
  if (out->length + MAX_CONVERSION > MAX_TEXT || out->count == MAX_ARGUMENTS)
    flush(out);
  while (*conversion != 0)
    out->format[out->length++] = *conversion++;
  const int size = kind == INT ? 4 : 8, offset = (out->bytes + size - 1) & -size;
  if (kind == INT)
    *(int *)(out->arguments + offset) = (int)value.integer;
  else
    *(long *)(out->arguments + offset) = value.integer;
  out->bytes = offset + size;
  out->count++;
}

static int finish_output(struct output *out) {
  flush(out);
  return !out->has_failed;
}

#else

typedef const char *literal;

extern struct file *stdout;
int vprintf(const char *format, va_list arguments);
int fprintf(struct file *stream, const char *format, ...);
void flockfile(struct file *stream);
void funlockfile(struct file *stream);

// The stream is locked for a whole call, so that the lines of work-items do not mix.
struct output {
  int has_failed;
};

static void start_output(struct output *out) {
  out->has_failed = 0;
  flockfile(stdout);
}

static void put_text(struct output *out, const char *text, int length) {
  out->has_failed |= fprintf(stdout, "%.*s", length, text) < 0;
}

static void put_scalar(struct output *out, const char *conversion, enum kind kind,
                       union scalar value) {
  const int count = kind == REAL   ? fprintf(stdout, conversion, value.real)
                    : kind == LONG ? fprintf(stdout, conversion, value.integer)
                                   : fprintf(stdout, conversion, (int)value.integer);
  out->has_failed |= count < 0;
}

static int finish_output(struct output *out) {
  funlockfile(stdout);
  return !out->has_failed;
}

#endif
