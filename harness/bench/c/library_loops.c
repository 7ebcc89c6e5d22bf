// Times one function of libclforge_math and of its peers, in loops that gcc compiles.
//
// The benchmark defines REAL, ARITY, NAME and the sizes, and the symbols LIBMVEC and SLEEF. The
// input is each argument's array. The output has, for each loop, its best time in nanoseconds as a
// double, and its results. A loop that calls a function which is not there has the time 0.
#define _GNU_SOURCE
#include <clforge_math.h>
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#define JOINED(a, b, c) a##b##c
#define JOIN(a, b, c) JOINED(a, b, c)
#define QUOTED(name) #name
#define QUOTE(name) QUOTED(name)

#if ARITY == 1
#define EACH(f) f(0)
#elif ARITY == 2
#define EACH(f) f(0), f(1)
#else
#define EACH(f) f(0), f(1), f(2)
#endif

typedef REAL vector __attribute__((vector_size(REGISTER_BYTES), may_alias));
static _Alignas(4096) REAL x[ARITY][ELEMENTS], y[ELEMENTS];

#define SCALAR_TYPE(n) REAL
#define VECTOR_TYPE(n) vector
#define ARRAY(n) x[n]
#define ELEMENT(n) x[n][i]
#define VECTOR(n) ((vector *)x[n])[i]
#define SCALAR_LOOP __attribute__((optimize("no-tree-vectorize")))
#define LOOP(function) \
  for (int i = 0; i < ELEMENTS; i++) \
  y[i] = function(EACH(ELEMENT))

// This is how glibc's <math.h> declares a function under -ffast-math.
__attribute__((simd("notinbranch"), const)) REAL of_glibc(EACH(SCALAR_TYPE)) __asm__(QUOTE(NAME));
vector of_sleef(EACH(VECTOR_TYPE)) __asm__(QUOTE(SLEEF));
// A peer may lack the function.
__asm__(".weak " QUOTE(NAME) ", " QUOTE(LIBMVEC) ", " QUOTE(SLEEF));

static void own_vectors(void) { LOOP(JOIN(clforge_, NAME, )); }
static void own_array(void) { JOIN(clforge_, NAME, _array)(ELEMENTS, y, EACH(ARRAY)); }
SCALAR_LOOP static void own_scalars(void) { LOOP(JOIN(clforge_, NAME, )); }
static void glibc_vectors(void) { LOOP(of_glibc); }
SCALAR_LOOP static void glibc_scalars(void) { LOOP(of_glibc); }

static void sleef_vectors(void) {
  for (size_t i = 0; i < sizeof y / sizeof(vector); i++)
    ((vector *)y)[i] = of_sleef(EACH(VECTOR));
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

// Returns whether the output was written.
static int measure(void (*loop)(void), int is_there) {
  double best = 0;
  for (int i = 0; i < ELEMENTS; i++)
    y[i] = 0;
  for (int repeat = 0; is_there && repeat < REPEATS; repeat++) {
    double start = now();
    loop();
    double time = now() - start;
    best = repeat == 0 || time < best ? time : best;
  }
  return fwrite(&best, sizeof best, 1, stdout) && fwrite(y, sizeof y, 1, stdout);
}

#define HAS(symbol) (dlsym(RTLD_DEFAULT, QUOTE(symbol)) != NULL)

int main(void) {
  return !(fread(x, sizeof x, 1, stdin) && measure(own_vectors, 1) && measure(own_array, 1) &&
           measure(own_scalars, 1) && measure(sleef_vectors, HAS(SLEEF)) &&
           measure(glibc_vectors, HAS(LIBMVEC)) && measure(glibc_scalars, HAS(NAME)));
}
