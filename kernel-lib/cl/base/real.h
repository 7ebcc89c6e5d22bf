// The format of ELEMENT, for code that serves both float and double.
#pragma once

#include "base/vector.h"

#define BITS_float 32
#define BITS_double 64
#define WORD_BITS JOIN(BITS_, ELEMENT)

// `vword` holds the bits of a `vreal`. `vmask` is its signed twin, and the type of a comparison.
#if WORD_BITS == 32
typedef uint word;
typedef vuint vword;
typedef vint vmask;
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#else
typedef ulong word;
typedef vulong vword;
typedef vlong vmask;
#define MANTISSA_BITS 52
#define EXPONENT_BIAS 1023
#endif

typedef element real;
typedef velement vreal;

#define SIGN_BIT ((word)1 << (WORD_BITS - 1))
#define HIDDEN_BIT ((word)1 << MANTISSA_BITS)
#define MANTISSA_MASK (HIDDEN_BIT - 1)
// 2^n for a constant n in the normal range.
#define POW2(n) AS(real, (word)(EXPONENT_BIAS + (n)) << MANTISSA_BITS)
#define MIN_NORMAL POW2(1 - EXPONENT_BIAS)
// Adding this to x, |x| < 2^(MANTISSA_BITS - 1), leaves rint(x) in the low bits of the sum.
#define ROUNDER (1.5f * POW2(MANTISSA_BITS))

INTERNAL vword bits(vreal x) { return AS(vword, x); }
INTERNAL vreal from_bits(vword x) { return AS(vreal, x); }

INTERNAL vreal magnitude(vreal x) { return __builtin_elementwise_abs(x); }
INTERNAL vreal with_sign_of(vreal x, vreal sign) { return __builtin_elementwise_copysign(x, sign); }
INTERNAL vmask is_nan(vreal x) { return x != x; }
INTERNAL vmask is_finite(vreal x) { return magnitude(x) < INFINITY; }
INTERNAL vmask has_exponent(vreal x) { return (x != 0) & is_finite(x); }
INTERNAL vmask has_sign_bit(vreal x) { return AS(vmask, x) < 0; }

INTERNAL vmask is_odd(vword n) { return AS(vmask, n << (WORD_BITS - 1)) < 0; }

// Flips the sign of y where the top bit of `sign` is set.
INTERNAL vreal flip(vreal y, vword sign) { return from_bits(bits(y) ^ (sign & SIGN_BIT)); }

// Each gives b if either is NaN.
INTERNAL vreal smaller(vreal a, vreal b) { return a < b ? a : b; }
INTERNAL vreal larger(vreal a, vreal b) { return a > b ? a : b; }

// Zero, subnormal, negative, infinite or NaN: one unsigned comparison of the bits.
INTERNAL vmask is_not_positive_normal(vreal x) {
  return bits(x) - HIDDEN_BIT >= (word)(2 * EXPONENT_BIAS) << MANTISSA_BITS;
}

// NaN gives `low`.
INTERNAL vreal clamp_real(vreal x, vreal low, vreal high) { return smaller(larger(x, low), high); }

INTERNAL vmask clamp_int(vmask n, int low, int high) {
  return __builtin_elementwise_min(__builtin_elementwise_max(n, (vmask)low), (vmask)high);
}

// 2^n for n in the normal range.
INTERNAL vreal pow2(vmask n) { return from_bits(AS(vword, n + EXPONENT_BIAS) << MANTISSA_BITS); }

// x 2^n, which may overflow or be subnormal. It rounds once if x 2^(n/2) is normal.
INTERNAL vreal scale(vreal x, vmask n) { return x * pow2(n >> 1) * pow2(n - (n >> 1)); }

// n - bias, for whole numbers below 2^MANTISSA_BITS. Before AVX-512, x86 cannot convert 64-bit
// lanes.
INTERNAL vreal small_to_real(vword n, vreal bias) {
  return from_bits(n | bits(POW2(MANTISSA_BITS))) - (POW2(MANTISSA_BITS) + bias);
}

// x = mantissa 2^exponent with 1 <= |mantissa| < 2, for finite x other than zero.
typedef struct {
  vreal mantissa;
  vmask exponent;
} unpacked;

INTERNAL unpacked unpack(vreal x) {
  vmask tiny = magnitude(x) < MIN_NORMAL;
  // This scales a subnormal x by 2^(EXPONENT_BIAS - 1), and a processor that flushes sees none.
  vword normal = tiny ? bits(from_bits(bits(x) | bits(1.0f)) - with_sign_of(1, x)) : bits(x);
  vmask biased = AS(vmask, normal << 1 >> (MANTISSA_BITS + 1));
  return (unpacked){from_bits((normal & (SIGN_BIT | MANTISSA_MASK)) | bits(1.0f)),
                    biased - (tiny ? (vmask)(2 * EXPONENT_BIAS - 1) : (vmask)EXPONENT_BIAS)};
}

// The neighbour of y that `mode` picks, given that y is a neighbour of an exact value and lies
// `above` or `below` it, or neither. It returns what to add to the bits of y.
INTERNAL vmask rounding_step(enum rounding mode, vmask negative, vmask above, vmask below) {
  vmask up = negative ? (vmask)-1 : (vmask)1;
  vmask must_rise = mode == ROUND_rtp ? below : mode == ROUND_rtz ? below & negative : (vmask)0;
  vmask must_fall = mode == ROUND_rtn ? above : mode == ROUND_rtz ? above & !negative : (vmask)0;
  return must_rise ? up : must_fall ? -up : (vmask)0;
}
