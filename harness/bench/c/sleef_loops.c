// Applies one of SLEEF's vector functions to whole arrays. Vectors of floats and of doubles are
// passed in the same registers, so one loop serves both.
#include <stddef.h>

#define LOOP(bits, attributes) \
  typedef float vector##bits __attribute__((vector_size((bits) / 8))); \
  attributes static void loop##bits(void *function, int arity, void *const *arrays, \
                                    size_t bytes) { \
    typedef vector##bits vector; \
    vector *out = arrays[0]; \
    const vector *a = arrays[1], *b = arrays[arity > 1 ? 2 : 1], *c = arrays[arity]; \
    size_t count = bytes / sizeof(vector); \
    for (size_t i = 0; arity == 1 && i < count; i++) \
      out[i] = ((vector (*)(vector))function)(a[i]); \
    for (size_t i = 0; arity == 2 && i < count; i++) \
      out[i] = ((vector (*)(vector, vector))function)(a[i], b[i]); \
    for (size_t i = 0; arity == 3 && i < count; i++) \
      out[i] = ((vector (*)(vector, vector, vector))function)(a[i], b[i], c[i]); \
  }

LOOP(128, )
#ifdef __x86_64__
LOOP(256, __attribute__((target("avx2"))))
LOOP(512, __attribute__((target("avx512f"))))
#endif

// arrays[0] receives the results, and the next `arity` arrays hold the arguments.
void clforge_sleef_loop(int register_bits, void *function, int arity, void *const *arrays,
                        size_t bytes) {
  if (register_bits == 128)
    loop128(function, arity, arrays, bytes);
#ifdef __x86_64__
  else if (register_bits == 256)
    loop256(function, arity, arrays, bytes);
  else
    loop512(function, arity, arrays, bytes);
#endif
}
