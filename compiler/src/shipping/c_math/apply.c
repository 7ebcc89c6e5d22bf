// Applies a function to arrays, with the widest instructions that the CPU has.
#include "support.h"

const char *clforge_math_version(void) { return VERSION; }

#ifdef __x86_64__
#include <cpuid.h>

HIDDEN int __clforge_level = -1;

static int has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// Levels 1 and 2 are x86-64-v3 and x86-64-v4. The operating system must also save their registers.
static int detect_level(void) {
  enum { YMM_STATE = 0x6, ZMM_STATE = 0xe6 };
  unsigned basic = 0, extended = 0, structured = 0, saved = 0, unused;
  __get_cpuid(1, &unused, &unused, &basic, &unused);
  __get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
  __get_cpuid_count(7, 0, &unused, &structured, &unused, &unused);
  if (basic & bit_OSXSAVE)
    __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
  if (!has_all(saved, YMM_STATE) || !has_all(extended, bit_LZCNT) ||
      !has_all(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE | bit_POPCNT | bit_SSE4_2) ||
      !has_all(structured, bit_AVX2 | bit_BMI | bit_BMI2))
    return 0;
  unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
  return has_all(saved, ZMM_STATE) && has_all(structured, avx512) ? 2 : 1;
}

static int level_of_cpu(void) {
  if (!HAS_LEVEL(0))
    __atomic_store_n(&__clforge_level, detect_level(), __ATOMIC_RELAXED);
  return __atomic_load_n(&__clforge_level, __ATOMIC_RELAXED);
}
#else
static int level_of_cpu(void) { return 0; }
#endif

static void copy_element(char *to, const char *from, size_t size) {
  if (size == sizeof(double))
    COPY(to, from, double);
  else
    COPY(to, from, float);
}

// Runs the elements from `first` on, which are fewer than a vector. The lanes past them repeat the
// first, so that they take no slow path that it does not.
static void run_tail(const struct function *function, int level, size_t first, size_t count,
                     void *const *arrays) {
  char padded[MAX_ARRAYS][MAX_LANES * sizeof(double)];
  void *pointers[MAX_ARRAYS] = {padded[0], padded[1], padded[2], padded[3]};
  size_t lanes = function->lanes[level];
  for (int at = function->outputs; at < function->arrays; at++) {
    size_t size = function->sizes[at];
    const char *from = (const char *)arrays[at] + first * size;
    for (size_t lane = 0; lane < lanes; lane++)
      copy_element(padded[at] + lane * size, from + (lane < count ? lane * size : 0), size);
  }
  function->loops[level](lanes, pointers);
  for (int at = 0; at < function->outputs; at++) {
    size_t size = function->sizes[at];
    for (size_t lane = 0; lane < count; lane++)
      copy_element((char *)arrays[at] + (first + lane) * size, padded[at] + lane * size, size);
  }
}

void __clforge_apply(const struct function *function, size_t count, void *const *arrays) {
  int level = level_of_cpu();
  size_t rest = count & (function->lanes[level] - 1U);
  struct state state = enter_default_state();
  function->loops[level](count - rest, arrays);
  if (rest != 0)
    run_tail(function, level, count - rest, rest, arrays);
  leave_default_state(state);
}
