// Argument reduction for sin, cos and tan: writes a >= 0 as a multiple of pi/2 or of pi, and a
// small angle r.
#pragma once

#include "fitted/trig.h"
#include "math/polynomial.h"
#include "math/dw_arithmetic.h"

typedef struct {
  vword n; // The multiple. Only its two lowest bits are meaningful.
  double_word r;
} reduced_angle;

// The limit of the Cody-Waite reduction. Below it, n HALF_PI_3 stays well under the smallest r that
// can occur.
#define CODY_WAITE_LIMIT POW2(WORD_BITS == 32 ? 17 : 40)

// Cody-Waite reduction: returns a - n unit pi/2, with pi/2 in three parts. The rounding error of
// the second step and all of the third go to the low word. The first step is exact, unless a is
// below half of what it subtracts. With `is_lossy`, its error is recovered too.
INTERNAL double_word subtract_multiple(vreal a, vreal n, real unit, bool is_lossy) {
  vreal first = fma(n, -unit * HALF_PI_1, a);
  vreal hi = first - n * (unit * HALF_PI_2);
  vreal lost = is_lossy ? (first - hi) + (a - fma(n, unit * HALF_PI_1, first)) : first - hi;
  return (double_word){hi, fma(n, -unit * HALF_PI_3, fma(n, -unit * HALF_PI_2, lost))};
}

// Writes a as n pi/2 + r, where |r| is at most slightly over pi/4.
INTERNAL reduced_angle reduce_to_quadrant(vreal a) {
  vreal shifted_n = fma(a, TWO_OVER_PI, ROUND_SHIFT);
  return (reduced_angle){bits(shifted_n), subtract_multiple(a, shifted_n - ROUND_SHIFT, 1, false)};
}

// Writes a, or for a cosine a + pi/2, as n pi + r, where |r| is at most slightly over pi/2.
INTERNAL reduced_angle reduce_to_half_turn(vreal a, bool is_cosine) {
  vreal shifted_n = is_cosine ? fma(a, TWO_OVER_PI / 2, 0.5f) + ROUND_SHIFT
                              : fma(a, TWO_OVER_PI / 2, ROUND_SHIFT);
  vreal n = shifted_n - ROUND_SHIFT;
  return (reduced_angle){bits(shifted_n),
                         subtract_multiple(a, is_cosine ? n - 0.5f : n, 2, is_cosine)};
}

#define HALF_WORD (WORD_BITS / 2)

INTERNAL vword low_half(vword x) { return x << HALF_WORD >> HALF_WORD; }

// Returns the upper word of the product a b, from the products of half words.
INTERNAL vword mul_hi(vword a, vword b) {
  vword inner = (a >> HALF_WORD) * low_half(b) + (low_half(a) * low_half(b) >> HALF_WORD);
  vword outer = low_half(a) * (b >> HALF_WORD) + low_half(inner);
  return (a >> HALF_WORD) * (b >> HALF_WORD) + (inner >> HALF_WORD) + (outer >> HALF_WORD);
}

// Returns one word's worth of the bits of 2/pi, starting `skipped` words after bit `position` of
// TWO_OVER_PI_BITS. With the loop unrolled, the lanes stay in registers, and calls for neighbouring
// words share their loads.
INTERNAL vword two_over_pi_at(vword position, int skipped) {
  vword index = position / WORD_BITS;
  vword upper = 0;
  vword lower = 0;
#pragma unroll
  for (int i = 0; i < WIDTH; i++) {
    LANE(upper, i) = TWO_OVER_PI_BITS[(size_t)LANE(index, i) + skipped];
    LANE(lower, i) = TWO_OVER_PI_BITS[(size_t)LANE(index, i) + skipped + 1];
  }
  vword shift = position % WORD_BITS;
  return upper << shift | lower >> 1 >> (WORD_BITS - 1 - shift);
}

// Payne-Hanek reduction to n pi/2 + r, for finite a >= CODY_WAITE_LIMIT. Write a = m 2^e with an
// integer m. The bits of 2/pi that are worth more than 2^(1 - e) add only multiples of 4 to a
// (2/pi), and so do not change the quadrant. The next three words of 2/pi, multiplied by m and
// truncated to three words p0 p1 p2, give a (2/pi) modulo 4 in fixed point.
INTERNAL reduced_angle reduce_payne_hanek(vreal a) {
  // Lanes with a smaller argument or NaN also run this code, and must index within the table.
  vword raw = bits(a > CODY_WAITE_LIMIT ? a : CODY_WAITE_LIMIT);
  vword m = (raw & MANTISSA_MASK) | HIDDEN_BIT;
  vword position = (raw >> MANTISSA_BITS) - (EXPONENT_BIAS + MANTISSA_BITS + 2 - WORD_BITS);
  vword w0 = two_over_pi_at(position, 0);
  vword w1 = two_over_pi_at(position, 1);
  vword w2 = two_over_pi_at(position, 2);

  vword p2 = m * w2;
  vword p1 = m * w1 + mul_hi(m, w2);
  vword p0 = m * w0 + mul_hi(m, w1) + (p1 < m * w1 ? (vword)1 : (vword)0);

  // The top two bits, rounded to nearest, are n. The bits below them, read as a signed fraction,
  // are r / (pi/2).
  vword n = (p0 + (SIGN_BIT >> 2)) >> (WORD_BITS - 2);
  vword upper = p0 << 2 | p1 >> (WORD_BITS - 2);
  vword lower = p1 << 2 | p2 >> (WORD_BITS - 2);

  // Convert that fraction in four half words, each of which a real holds exactly. Flipping the top
  // bit turns the signed half word into a biased one.
  const real unit = POW2(-HALF_WORD);
  vreal top = small_uint_to_real((upper ^ SIGN_BIT) >> HALF_WORD, POW2(HALF_WORD - 1));
  double_word s1 =
      fast_two_sum(top * unit, small_uint_to_real(low_half(upper), 0) * POW2(-2 * HALF_WORD));
  double_word s2 =
      fast_two_sum(s1.hi, small_uint_to_real(lower >> HALF_WORD, 0) * POW2(-3 * HALF_WORD));
  double_word s3 =
      fast_two_sum(s2.hi, small_uint_to_real(low_half(lower), 0) * POW2(-4 * HALF_WORD));

  double_word r = two_product(s3.hi, HALF_PI_1);
  r.lo = fma(s1.lo + s2.lo + s3.lo, HALF_PI_1, fma(s3.hi, HALF_PI_2, r.lo));
  return (reduced_angle){n, r};
}
