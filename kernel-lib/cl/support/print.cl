// The function that the compiler turns printf into. It appends a record to the launch's print
// buffer, as clforge.h describes, and the host formats that record.
#include "group/item.h"

// One argument of printf, as the compiler packs it.
struct argument {
  ulong size;
  char bytes[128];
};

INTERNAL bool is_conversion(char c) {
  for (constant char *known = "diouxXfFeEgGaAcsp"; *known != 0; known++)
    if (c == *known)
      return true;
  return false;
}

// Finds the next character that consumes an argument: a conversion's letter, or a `*` for its width
// or precision. Returns the end of the format if there is none. `inside` says that `format` points
// within a conversion.
INTERNAL const generic char *next_use(const generic char *format, bool inside) {
  for (; *format != 0; format++) {
    if (*format == '%')
      inside = !inside;
    else if (inside && (*format == '*' || is_conversion(*format)))
      break;
  }
  return format;
}

// Writes a 32-bit size and that many bytes at offset `at`, and returns the offset after them. With
// a null `out`, this function and its callers only measure.
INTERNAL ulong put(global char *out, ulong at, const generic char *bytes, ulong size) {
  for (ulong i = 0; out != 0 && i < sizeof(uint) + size; i++)
    out[at + i] = i < sizeof(uint) ? (char)(size >> (8 * i)) : bytes[i - sizeof(uint)];
  return at + sizeof(uint) + size;
}

INTERNAL ulong put_string(global char *out, ulong at, const generic char *text) {
  ulong length = 0;
  while (text != 0 && text[length] != 0)
    length++;
  return put(out, at, text, length);
}

static ulong put_call(global char *out, const generic char *format,
                      const generic struct argument *arguments, uint count) {
  ulong at = put(out, 0, (const generic char *)&count, sizeof count);
  at = put_string(out, at, format);
  bool inside = false;
  for (uint n = 0; n < count; n++) {
    format = next_use(format, inside);
    inside = *format == '*';
    const generic struct argument *argument = arguments + n;
    at = *format == 's' && argument->size == sizeof(void *)
             ? put_string(out, at, *(const generic char *const generic *)argument->bytes)
             : put(out, at, argument->bytes, argument->size);
    format += *format != 0;
  }
  return at;
}

__attribute__((noinline)) int
__clforge_print(const generic char *format, const generic struct argument *arguments, uint count) {
  global struct clforge_print_buffer *buffer =
      (global struct clforge_print_buffer *)ITEM.range.print_buffer;
  if (buffer == 0)
    return -1;
  ulong size = put_call(0, format, arguments, count);
  ulong start = __atomic_load_n(&buffer->used, memory_order_relaxed);
  do {
    if (size > buffer->capacity - start) {
      __atomic_fetch_add(&buffer->lost_calls, 1, memory_order_relaxed);
      return -1;
    }
  } while (!__atomic_compare_exchange_n(&buffer->used, &start, start + size, true,
                                        memory_order_relaxed, memory_order_relaxed));
  put_call((global char *)(buffer + 1) + start, format, arguments, count);
  return 0;
}
