// Calls a launch entry in a floating-point state that is as far from the default as it can be. It
// needs no C library. The exit status is 0, or the line of the first check that fails.
#include "clforge.h"

typedef clforge_u64 word;

#if defined(__x86_64__)
// Rounds upwards, flushes, and traps on every exception.
static const word unusual = 0xc040;
static void set_state(word state) { __builtin_ia32_ldmxcsr(state); }
static word state(void) { return __builtin_ia32_stmxcsr(); }
static void leave(word status) { __asm__ volatile("syscall" ::"a"(231), "D"(status)); }
void _start(void) __attribute__((force_align_arg_pointer));
#elif defined(__aarch64__)
// Rounds upwards, flushes, and gives default NaNs. The flags are the upper half.
static const word unusual = 0x3400000;
static void set_state(word state) {
  __asm__ volatile("msr fpcr, %0; msr fpsr, %1" ::"r"(state & 0xffffffff), "r"(state >> 32));
}
static word state(void) {
  word control, flags;
  __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(flags));
  return control | flags << 32;
}
static void leave(word status) {
  __asm__ volatile("mov x0, %0; mov x8, 94; svc 0" ::"r"(status) : "x0", "x8");
}
#else
// Rounds upwards.
static const word unusual = 3 << 5;
static void set_state(word state) { __asm__ volatile("fscsr %0" ::"r"(state)); }
static word state(void) {
  word value;
  __asm__ volatile("frcsr %0" : "=r"(value));
  return value;
}
static void leave(word status) {
  __asm__ volatile("mv a0, %0; li a7, 94; ecall" ::"r"(status) : "a0", "a7");
}
#endif

#define CHECK(truth) ((truth) ? (void)0 : leave(__LINE__))

clforge_launch __clforge_launch_plain, __clforge_launch_waits;

static void check(clforge_launch *launch) {
  // The bits of 1, 2^-30, 2^-140, 2^20, 2^-110 and 0.
  static const clforge_u32 in[] = {0x3f800000, 0x30800000, 0x200, 0x49800000, 0x08800000, 0};
  static const struct clforge_range range = {1, {0, 0, 0}, {1, 1, 1}, {1, 1, 1}};
  static clforge_u32 out[4];
  static const void *const buffers[] = {out, in};
  static const void *const arguments[] = {&buffers[0], &buffers[1]};
  set_state(unusual);
  CHECK(launch(arguments, &range, 0, 1, 0) == CLFORGE_DONE);
  CHECK(state() == unusual);
  CHECK(out[0] == 0x3f800000);
  CHECK(out[1] == (FLUSHES ? 0 : 0x03800000));
  CHECK(out[2] == (FLUSHES ? 0 : 0x200));
  CHECK(out[3] == 0x7f800000);
}

void _start(void) {
  check(__clforge_launch_plain);
  check(__clforge_launch_waits);
  leave(0);
}

void *memcpy(void *to, const void *from, word length) {
  for (word i = 0; i < length; i++)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int value, word length) {
  for (word i = 0; i < length; i++)
    ((char *)to)[i] = (char)value;
  return to;
}
