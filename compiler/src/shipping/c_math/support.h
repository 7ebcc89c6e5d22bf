// What the functions of libclforge_math and of libmvec.so.1 share. The generated code of each
// function includes this.
#pragma once

typedef unsigned long size_t;

#define HIDDEN __attribute__((visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define VECTORS(scalar) \
  typedef scalar scalar##1; \
  typedef scalar scalar##2 __attribute__((ext_vector_type(2))); \
  typedef scalar scalar##4 __attribute__((ext_vector_type(4))); \
  typedef scalar scalar##8 __attribute__((ext_vector_type(8))); \
  typedef scalar scalar##16 __attribute__((ext_vector_type(16)));
VECTORS(float)
VECTORS(double)
VECTORS(int)
VECTORS(long)

#define COPY(to, from, type) __builtin_memcpy(to, from, sizeof(type))

// A level is an index into the targets that the library has code for, from the narrowest on.
enum { MAX_LEVELS = 3, MAX_ARRAYS = 4, MAX_LANES = 16 };

// Applies a function to `count` elements, which is a multiple of the loop's lanes. The arrays of
// the results come before those of the arguments.
typedef void loop(size_t count, void *const *arrays);

struct function {
  int outputs;
  int arrays;
  unsigned char sizes[MAX_ARRAYS]; // Of an element of each array.
  unsigned char lanes[MAX_LEVELS];
  loop *loops[MAX_LEVELS];
};

// Applies a function to arrays of any length, on any CPU and in any floating-point state.
HIDDEN void __clforge_apply(const struct function *function, size_t count, void *const *arrays);

// The floating-point control register and the exception flags.
struct state {
  size_t control;
  size_t flags;
};

#ifdef __x86_64__

// The highest level that this CPU runs. It is -1 until the first call of __clforge_apply, which is
// where every function goes if the level is too low for it. So no constructor or ifunc is needed.
extern HIDDEN int __clforge_level;
#define HAS_LEVEL(level) LIKELY(__atomic_load_n(&__clforge_level, __ATOMIC_RELAXED) >= (level))
#define PIN(x) __asm__ volatile("" : "+v"(x))
#define VECTOR_CONVENTION

enum { DEFAULT_CONTROL = 0x1f80, FLUSHING = 0x8040, ALL_FLAGS = 0x3f, INEXACT = 0x20 };

INLINE struct state read_state(void) {
  unsigned mxcsr;
  __asm__ volatile("stmxcsr %0" : "=m"(mxcsr) : : "memory");
  return (struct state){mxcsr & ~ALL_FLAGS, mxcsr & ALL_FLAGS};
}

INLINE void write_state(struct state state) {
  unsigned mxcsr = state.control | state.flags;
  __asm__ volatile("ldmxcsr %0" : : "m"(mxcsr) : "memory");
}

#else

#define HAS_LEVEL(level) 1
#define VECTOR_CONVENTION __attribute__((aarch64_vector_pcs))

// FPCR's bits FZ and FIZ flush.
enum { DEFAULT_CONTROL = 0, FLUSHING = 1 << 24 | 1, INEXACT = 0x10 };

INLINE struct state read_state(void) {
  struct state state;
  __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr"
                   : "=r"(state.control), "=r"(state.flags)
                   :
                   : "memory");
  return state;
}

INLINE void write_state(struct state state) {
  __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1"
                   :
                   : "r"(state.control), "r"(state.flags)
                   : "memory");
}

#endif

// Makes the CPU round to nearest, keep subnormal numbers and trap on nothing. Returns the old
// state.
INLINE struct state enter_default_state(void) {
  struct state old = read_state();
  if (UNLIKELY(old.control != DEFAULT_CONTROL))
    write_state((struct state){DEFAULT_CONTROL, old.flags});
  return old;
}

// Restores a state, and with it drops the exceptions that were raised since. The routines compute
// both sides of most conditions, so those mean nothing. Only the flag "inexact" may stay.
INLINE void leave_default_state(struct state old) {
  struct state now = read_state();
  if (UNLIKELY(now.control != old.control || (now.flags | INEXACT) != (old.flags | INEXACT)))
    write_state(old);
}

// A program that is linked with -ffast-math flushes subnormal numbers to zero. That changes a
// result only if the result or an argument is near either end of the range. IS_EXTREME tests
// whether some lane is below 2^-80 in float or 2^-800 in double, or is infinite or NaN. Only such
// a call reads the control register, which takes some CPUs longer than the whole function.
#define IS_EXTREME(real, lanes, x) \
  __builtin_reduce_or(2 * WORDS(real, lanes, x) - 2 * LEAST_##real >= \
                      2 * (INFINITE_##real - LEAST_##real))
// A cheaper test comes first. Adding a quarter of the exponents' range sets the top bit of each
// exponent that is in the middle half.
#define MARK_MODERATE(real, lanes, x) (WORDS(real, lanes, x) + TOP_##real / 2)
#define ALL_MODERATE(real, marks) (__builtin_reduce_or(~(marks) & TOP_##real) == 0)
#define WORDS(real, lanes, x) \
  __builtin_bit_cast(WORD_##real __attribute__((ext_vector_type(lanes))), x)
#define TOP_float (1U << 30)
#define TOP_double (1UL << 62)
#define WORD_float unsigned
#define WORD_double size_t
#define LEAST_float ((127U - 80) << 23)
#define LEAST_double ((1023UL - 800) << 52)
#define INFINITE_float (255U << 23)
#define INFINITE_double (2047UL << 52)

INLINE int is_flushing(void) { return (read_state().control & FLUSHING) != 0; }
