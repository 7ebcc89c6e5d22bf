// Reduces an angle a >= 0 to a = n pi/2 + r, with |r| at most a little over pi/4.
#pragma once

#include "fitted/trig.h"
#include "math/polynomial.h"
#include "math/wide.h"

typedef struct {
  vword n; // Only the last two bits count.
  double_word r;
} quadrant;

// Below this, n times the third part of pi/2 stays well under the smallest r that can occur.
#define MODERATE_LIMIT POW2(WORD_BITS == 32 ? 17 : 40)

// Subtracts n pi/2 in three parts (Cody and Waite). The first step is exact, and the rounding
// errors of the second go to r.lo.
INTERNAL quadrant reduce_moderate(vreal a) {
  vreal shifted_n = fma(a, TWO_OVER_PI, ROUNDER);
  vreal n = shifted_n - ROUNDER;
  vreal first = fma(n, -HALF_PI_1, a);
  vreal hi = first - n * HALF_PI_2;
  vreal lo = fma(n, -HALF_PI_3, fma(n, -HALF_PI_2, first - hi));
  return (quadrant){bits(shifted_n), {hi, lo}};
}

#define HALF_WORD (WORD_BITS / 2)

INTERNAL vword low_half(vword x) { return x << HALF_WORD >> HALF_WORD; }

// The upper word of a b.
INTERNAL vword product_high(vword a, vword b) {
  vword inner = (a >> HALF_WORD) * low_half(b) + (low_half(a) * low_half(b) >> HALF_WORD);
  vword outer = low_half(a) * (b >> HALF_WORD) + low_half(inner);
  return (a >> HALF_WORD) * (b >> HALF_WORD) + (inner >> HALF_WORD) + (outer >> HALF_WORD);
}

// The word of TWO_OVER_PI_BITS that starts `skipped` words after any bit. Unrolled, the lanes stay
// in registers, and neighbouring words share their loads.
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

// For finite a >= MODERATE_LIMIT (Payne and Hanek). With a = m 2^e for a whole m, the bits of 2/pi
// worth more than 2^(1 - e) add only multiples of 4 to a 2/pi. The next three words of them, times
// m and modulo three words, are a 2/pi modulo 4 in fixed point.
INTERNAL quadrant reduce_large(vreal a) {
  // The other lanes must stay within the table too.
  vword raw = bits(a > MODERATE_LIMIT ? a : MODERATE_LIMIT);
  vword m = (raw & MANTISSA_MASK) | HIDDEN_BIT;
  vword position = (raw >> MANTISSA_BITS) - (EXPONENT_BIAS + MANTISSA_BITS + 2 - WORD_BITS);
  vword w0 = two_over_pi_at(position, 0);
  vword w1 = two_over_pi_at(position, 1);
  vword w2 = two_over_pi_at(position, 2);

  vword p2 = m * w2;
  vword p1 = m * w1 + product_high(m, w2);
  vword p0 = m * w0 + product_high(m, w1) + (p1 < m * w1 ? (vword)1 : (vword)0);

  // The two top bits count quadrants. Read as signed, the rest is the way from the nearest one.
  vword n = (p0 + (SIGN_BIT >> 2)) >> (WORD_BITS - 2);
  vword upper = p0 << 2 | p1 >> (WORD_BITS - 2);
  vword lower = p1 << 2 | p2 >> (WORD_BITS - 2);

  // Half words convert exactly. Flipping the top bit makes the signed one a biased one.
  const real unit = POW2(-HALF_WORD);
  vreal top = small_to_real((upper ^ SIGN_BIT) >> HALF_WORD, POW2(HALF_WORD - 1));
  double_word s1 =
      fast_two_sum(top * unit, small_to_real(low_half(upper), 0) * POW2(-2 * HALF_WORD));
  double_word s2 = fast_two_sum(s1.hi, small_to_real(lower >> HALF_WORD, 0) * POW2(-3 * HALF_WORD));
  double_word s3 = fast_two_sum(s2.hi, small_to_real(low_half(lower), 0) * POW2(-4 * HALF_WORD));

  double_word r = two_product(s3.hi, HALF_PI_1);
  r.lo = fma(s1.lo + s2.lo + s3.lo, HALF_PI_1, fma(s3.hi, HALF_PI_2, r.lo));
  return (quadrant){n, r};
}
