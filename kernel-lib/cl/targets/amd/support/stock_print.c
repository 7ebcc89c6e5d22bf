// What printf needs on AMD's GPUs. LLVM's back end turns each call into one of __printf_alloc, and
// stores the format's number and the arguments where that returns. ROCm's runtime formats them.

// The buffer that the runtime provides. `size` counts this header too.
struct print_buffer {
  unsigned used, size;
  char records[];
};

#define GLOBAL __attribute__((address_space(1)))

// The offset of `hidden_printf_buffer` among the implicit arguments, from code object version 5 on.
enum { HIDDEN_PRINTF_BUFFER = 72 };

// Reserves room for one call, or returns null if the buffer is full. Its calls appear only after
// clang has linked the functions that a module needs, so it is marked as used.
__attribute__((used)) GLOBAL char *__printf_alloc(unsigned bytes) {
  const char *hidden = (const char *)__builtin_amdgcn_implicitarg_ptr();
  GLOBAL struct print_buffer *buffer =
      *(GLOBAL struct print_buffer *const *)(hidden + HIDDEN_PRINTF_BUFFER);
  unsigned start = __atomic_load_n(&buffer->used, __ATOMIC_RELAXED);
  do {
    if (sizeof *buffer + start + bytes > buffer->size)
      return 0;
  } while (!__atomic_compare_exchange_n(&buffer->used, &start, start + bytes, 1, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
  return buffer->records + start;
}
