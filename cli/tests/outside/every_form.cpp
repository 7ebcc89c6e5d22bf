// Calls each function of clforge_math.h in a loop, one element at a time and on arrays, and prints
// a digest of the results. functions.h has a line FUNCTION(name) for each.
#include <clforge_math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 4099 };
static uint64_t state, digest;
static int failures;

static uint64_t next() {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state ^ state >> 32;
}

// Makes numbers from bits alone, so that neither the flags nor flushing can change them. They are
// special, near 1, within 2^-12 to 2^12, or anything.
template <class Word, int Mantissa> static Word real_bits() {
  const Word sign = ~(~Word(0) >> 1), one = sign / 2 - (Word(1) << Mantissa);
  const Word fraction = (Word(1) << Mantissa) - 1, infinity = ~sign & ~fraction;
  const Word special[] = {0, 1, fraction, fraction + 1, one, infinity - 1, infinity, ~sign};
  Word bits = next();
  switch (next() % 8) {
  case 0:
    return special[next() % 8] | (bits & sign);
  case 1:
  case 2:
    return bits;
  case 3:
    return (one + bits % 4096 - 2048) | (bits & sign);
  default:
    return (one + (Word(next() % 24 - 12) << Mantissa)) | (bits & (sign | fraction));
  }
}

static void fill(float &x) {
  uint32_t bits = real_bits<uint32_t, 23>();
  memcpy(&x, &bits, sizeof x);
}
static void fill(double &x) {
  uint64_t bits = real_bits<uint64_t, 52>();
  memcpy(&x, &bits, sizeof x);
}
static void fill(int &n) { n = next() % 4 ? next() % 600 - 300 : next(); }

// The bits of a number, with one value for all NaNs.
static uint64_t canonical(const int &n) { return n; }
static uint64_t canonical(const float &x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof x);
  return bits << 1 > 0xffU << 24 ? -1 : bits;
}
static uint64_t canonical(const double &x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof x);
  return bits << 1 > UINT64_C(0x7ff) << 53 ? -1 : bits;
}

template <class T> struct Array {
  T at[N];
  Array() {
    for (T &element : at)
      fill(element);
  }
};

template <class T> static void compare(const char *name, const Array<T> &a, const Array<T> &b) {
  for (int i = 0; i < N; i++) {
    digest = (digest ^ canonical(a.at[i])) * 0x100000001b3;
    if (canonical(a.at[i]) != canonical(b.at[i]) && failures++ < 20)
      printf("%s differs at element %d\n", name, i);
  }
}

template <auto F, class Y, class... X>
__attribute__((noinline)) static void loop(Y *__restrict y, const X *__restrict... x) {
  for (int i = 0; i < N; i++)
    y[i] = F(x[i]...);
}

template <auto F, class Y, class X>
static void test(const char *name, void (*array)(size_t, Y *, const X *)) {
  Array<X> x;
  Array<Y> y[3];
  Y (*volatile scalar)(X) = F;
  array(N, y[0].at, x.at);
  loop<F>(y[1].at, x.at);
  for (int i = 0; i < N; i++)
    y[2].at[i] = scalar(x.at[i]);
  compare(name, y[0], y[1]);
  compare(name, y[0], y[2]);
}

template <auto F, class T, class X, class... More>
static void test(const char *name,
                 void (*array)(size_t, T *, const T *, const X *, const More *...)) {
  Array<T> a, c, y[3];
  Array<X> b;
  T (*volatile scalar)(T, X, More...) = F;
  array(N, y[0].at, a.at, b.at, (const More *)c.at...);
  loop<F>(y[1].at, a.at, b.at, (const More *)c.at...);
  for (int i = 0; i < N; i++)
    y[2].at[i] = scalar(a.at[i], b.at[i], (More)c.at[i]...);
  compare(name, y[0], y[1]);
  compare(name, y[0], y[2]);
}

template <auto F, class T, class Z, class... More>
  requires(!__is_same(Z, const Z))
static void test(const char *name, void (*array)(size_t, T *, Z *, const T *, const More *...)) {
  Array<T> a, b, y[2];
  Array<Z> z[2];
  array(N, y[0].at, z[0].at, a.at, (const More *)b.at...);
  for (int i = 0; i < N; i++)
    if constexpr (requires { F(a.at[i], y[1].at, z[1].at); })
      F(a.at[i], &y[1].at[i], &z[1].at[i]);
    else
      y[1].at[i] = F(a.at[i], (More)b.at[i]..., &z[1].at[i]);
  compare(name, y[0], y[1]);
  compare(name, z[0], z[1]);
}

int main() {
#define FUNCTION(name) test<name>(#name, name##_array);
#include "functions.h"
  printf("digest %016llx\n", (unsigned long long)digest);
  return failures != 0;
}
