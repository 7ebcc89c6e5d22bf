// Compares two builds of each builtin, and prints where they differ. `builtins.h` has a CASE for
// each: see user_flags.rs. With an argument, it compares only finite results of finite arguments.
//
// This file works only on bits, so that only the library's code can depend on the flags.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { CALLS = 20000, MOST_BYTES = 16 };

typedef void builtin(const void *a, const void *b, const void *c, void *result);

static uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state ^ *state >> 29;
}

static int mantissa_bits(int size) { return size == 2 ? 10 : size == 4 ? 23 : 52; }

static uint64_t infinity(int size) {
  return (((uint64_t)1 << (8 * size - 1)) - 1) >> mantissa_bits(size) << mantissa_bits(size);
}

// The bits of a number: any at all, a zero, an infinity, a NaN, a small whole one, or one near 1.
static uint64_t number(uint64_t *state, int size) {
  const int digits = mantissa_bits(size);
  const uint64_t bits = next_random(state);
  const uint64_t sign = bits & (uint64_t)1 << (8 * size - 1);
  const uint64_t mantissa = bits & (((uint64_t)1 << digits) - 1);
  const uint64_t one = infinity(size) >> 1 >> digits << digits;
  const uint64_t choice = next_random(state) >> 40;
  switch (choice % 32) {
  case 0:
    return sign;
  case 1:
    return sign | infinity(size) | (choice & 32 ? (uint64_t)1 << (digits - 1) : 0);
  case 2:
    return sign | (one + (choice / 32 % 12 << (digits - 2)));
  case 3:
    return sign | (one + (mantissa >> choice / 32 % digits));
  case 4 ... 15:
    return bits;
  default:
    return sign | (one + ((choice / 32 % 12 - 6) << digits)) | mantissa;
  }
}

static uint64_t magnitude(const char *number, int size) {
  uint64_t bits = 0;
  memcpy(&bits, number, size);
  return bits & ~((uint64_t)1 << (8 * size - 1));
}

// The result has `lanes` numbers of `size` bytes. One NaN is as good as another.
static bool agree(const char *name, builtin *reference, builtin *tested, int size, int lanes,
                  bool only_finite) {
  uint64_t state = 1;
  for (int call = 0; call < CALLS; call++) {
    _Alignas(MOST_BYTES) char in[3][MOST_BYTES];
    _Alignas(MOST_BYTES) char out[2][MOST_BYTES];
    for (int at = 0; at < 3 * MOST_BYTES; at += size) {
      char *place = &in[at / MOST_BYTES][at % MOST_BYTES];
      do {
        const uint64_t bits = number(&state, size);
        memcpy(place, &bits, size);
      } while (only_finite && magnitude(place, size) >= infinity(size));
    }
    reference(in[0], in[1], in[2], out[0]);
    tested(in[0], in[1], in[2], out[1]);
    for (int at = 0; at < lanes * size; at += size) {
      const uint64_t right = magnitude(&out[0][at], size);
      const uint64_t found = magnitude(&out[1][at], size);
      const bool is_exempt =
          only_finite ? right >= infinity(size) : right > infinity(size) && found > infinity(size);
      if (!is_exempt && memcmp(&out[0][at], &out[1][at], size) != 0) {
        printf("%s of the magnitudes %lx and %lx gives %lx, not %lx\n", name,
               magnitude(&in[0][at], size), magnitude(&in[1][at], size), found, right);
        return false;
      }
    }
  }
  return true;
}

#define CASE(number, name, size, lanes) builtin reference##number, tested##number;
#include "builtins.h"
#undef CASE

int main(int count, char **arguments) {
  int agreeing = 0;
#define CASE(number, name, size, lanes) \
  agreeing += agree(name, reference##number, tested##number, size, lanes, count > 1);
#include "builtins.h"
  printf("%d agree\n", agreeing);
}
