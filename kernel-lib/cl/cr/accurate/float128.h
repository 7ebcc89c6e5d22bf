// Floating-point numbers with a significand of 128 bits, in integer arithmetic alone. Each
// operation truncates, with a relative error below 2^-125. There is no overflow, infinity or NaN.
#pragma once

#include "base/vector.h"

// The number (hi 2^64 + lo) 2^(exponent - 127). The top bit of `hi` is set, unless it is zero.
typedef struct {
  ulong hi, lo;
  int exponent;
  int is_negative;
} float128;

// Keeps a function out of line, as the routines call it from many places.
#define SHARED static __attribute__((noinline))

// Shifts the significand by 0 <= count < 128 places, and keeps the exponent.
INTERNAL float128 shift_left(float128 a, int count) {
  ulong hi = count < 64 ? a.hi : a.lo, lo = count < 64 ? a.lo : 0;
  a.hi = hi << (count & 63) | lo >> 1 >> (63 - (count & 63));
  a.lo = lo << (count & 63);
  return a;
}

INTERNAL float128 shift_right(float128 a, int count) {
  ulong hi = count < 64 ? a.hi : 0, lo = count < 64 ? a.lo : a.hi;
  a.lo = lo >> (count & 63) | hi << 1 << (63 - (count & 63));
  a.hi = hi >> (count & 63);
  return a;
}

// Zero gets an exponent below that of every other number.
INTERNAL float128 f128_normalize(float128 a) {
  if ((a.hi | a.lo) == 0)
    return (float128){0, 0, -(1 << 20), 0};
  int zeros = a.hi != 0 ? __builtin_clzl(a.hi) : 64 + __builtin_clzl(a.lo);
  a.exponent -= zeros;
  return shift_left(a, zeros);
}

OVERLOADED float128 f128_of(int n) {
  return f128_normalize((float128){n < 0 ? -(ulong)n : (ulong)n, 0, 63, n < 0});
}

// Converts a finite float. A zero keeps its sign.
OVERLOADED float128 f128_of(float x) {
  uint biased = AS(uint, x) >> 23 & 0xff, fraction = AS(uint, x) & 0x7fffff;
  float128 a = f128_normalize(
      (float128){biased == 0 ? fraction << 1 : fraction | 1 << 23, 0, (int)biased - 150 + 63, 0});
  a.is_negative = (int)(AS(uint, x) >> 31);
  return a;
}

INTERNAL float128 f128_scale(float128 a, int n) {
  a.exponent += n;
  return a;
}

INTERNAL float128 f128_neg_if(bool negate, float128 a) {
  a.is_negative ^= negate;
  return a;
}

INTERNAL float128 f128_abs(float128 a) { return f128_neg_if(a.is_negative, a); }

// Whether |a| < |b|.
INTERNAL bool f128_is_smaller(float128 a, float128 b) {
  return a.exponent != b.exponent ? a.exponent < b.exponent
         : a.hi != b.hi           ? a.hi < b.hi
                                  : a.lo < b.lo;
}

// Both significands first move one place to the right, which leaves room for a carry.
SHARED float128 f128_add(float128 a, float128 b) {
  bool swap = f128_is_smaller(a, b);
  float128 large = swap ? b : a, small = swap ? a : b;
  int distance = large.exponent - small.exponent + 1;
  if (distance > 127)
    return large;
  float128 sum = f128_scale(shift_right(large, 1), 1);
  small = shift_right(small, distance);
  if (large.is_negative == small.is_negative) {
    sum.lo += small.lo;
    sum.hi += small.hi + (sum.lo < small.lo);
  } else {
    sum.hi -= small.hi + (sum.lo < small.lo);
    sum.lo -= small.lo;
  }
  return f128_normalize(sum);
}

INTERNAL float128 f128_sub(float128 a, float128 b) { return f128_add(a, f128_neg_if(true, b)); }
INTERNAL float128 f128_add_int(float128 a, int n) { return f128_add(a, f128_of(n)); }

// Returns the upper word of the product a b, from the products of half words.
INTERNAL ulong upper_product(ulong a, ulong b) {
  ulong inner = (a >> 32) * (uint)b + ((ulong)(uint)a * (uint)b >> 32);
  ulong outer = (uint)a * (b >> 32) + (uint)inner;
  return (a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32);
}

SHARED float128 f128_mul(float128 a, float128 b) {
  ulong first = a.hi * b.hi;
  ulong second = first + upper_product(a.hi, b.lo);
  ulong lo = second + upper_product(a.lo, b.hi);
  ulong hi = upper_product(a.hi, b.hi) + (second < first) + (lo < second);
  return f128_normalize(
      (float128){hi, lo, a.exponent + b.exponent + 1, a.is_negative ^ b.is_negative});
}

INTERNAL float128 f128_square(float128 a) { return f128_mul(a, a); }

// Returns a / b for b other than zero. An integer division gives 30 bits of 1 / b, and each step of
// Newton's method doubles those.
SHARED float128 f128_div(float128 a, float128 b) {
  ulong leading = b.hi >> 32 | 1UL << 31;
  float128 inverse =
      f128_normalize((float128){(1UL << 63) / leading, 0, 31 - b.exponent, b.is_negative});
#pragma nounroll
  for (int i = 0; i < 3; i++)
    inverse = f128_sub(inverse, f128_mul(inverse, f128_add_int(f128_mul(inverse, b), -1)));
  return f128_mul(a, inverse);
}

// The integer that is nearest to a, for |a| < 2^30.
INTERNAL int f128_to_int(float128 a) {
  int size = a.exponent < -1 ? 0 : (int)((a.hi >> (62 - a.exponent)) + 1) >> 1;
  return a.is_negative ? -size : size;
}

// Returns |a| modulo 2, with the sign of a. It drops the bits that are worth more than 1.
INTERNAL float128 f128_mod_2(float128 a) {
  if (a.exponent <= 0)
    return a;
  float128 rest = a.exponent < 128 ? shift_left(a, a.exponent) : (float128){0};
  rest.exponent = 0;
  return f128_normalize(rest);
}

// Returns the bits of the float or the half that is nearest to a, with ties to even.
//
// A result that is exactly a midpoint arrives with a small error. So a is first rounded to 104
// bits, which is fewer than the routines keep for the builtins that have such results.
SHARED uint f128_round(float128 a, bool is_half) {
  const int digits = is_half ? 11 : 24, least = is_half ? -14 : -126;
  const uint infinity = is_half ? 0x7c00 : 0x7f800000;
  const uint sign = (uint)a.is_negative << (is_half ? 15 : 31);
  a = f128_add(a, (float128){1UL << 63, 0, a.exponent - 104, a.is_negative});
  int exponent = __builtin_elementwise_max(a.exponent, least);
  int kept = digits - (exponent - a.exponent);
  if (kept < 0 || exponent > 1 - least)
    return kept < 0 ? sign : sign | infinity;
  uint significand = (uint)(a.hi >> 1 >> (63 - kept));
  ulong rest = a.hi << kept | (a.lo >> 24 != 0) | (significand & 1);
  // The leading bit of the significand adds 1 to the exponent field, and so does a carry.
  return sign | (((uint)(exponent - least) << (digits - 1)) + significand + (rest > 1UL << 63));
}
