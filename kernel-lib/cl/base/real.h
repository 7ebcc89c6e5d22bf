// Constants and bit-level helpers for the floating-point type ELEMENT, so that one source serves
// both float and double. `real` is that type, and `vreal` is its vector at the current WIDTH.
#pragma once

#include "base/vector.h"

#define BITS_float 32
#define BITS_double 64
#define WORD_BITS JOIN(BITS_, ELEMENT)

// `vword` is the unsigned integer vector that holds the bits of a `vreal`. `vmask` is the signed
// one, which holds exponents and the results of comparisons.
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
// For |x| < 2^(MANTISSA_BITS - 1), the sum x + ROUND_SHIFT has an ULP of 1, so the addition rounds
// x to the nearest integer n. The low bits of the sum hold n in two's complement, and subtracting
// ROUND_SHIFT again gives n as a real. The math routines call such a sum `shifted_n`.
#define ROUND_SHIFT (1.5f * POW2(MANTISSA_BITS))

INTERNAL vword bits(vreal x) { return AS(vword, x); }
INTERNAL vreal from_bits(vword x) { return AS(vreal, x); }

// `fabs` and `copysign` are static and always inlined, so the library ships no symbol of those
// names.
INTERNAL vreal fabs(vreal x) { return __builtin_elementwise_abs(x); }
INTERNAL vreal copysign(vreal x, vreal sign) { return __builtin_elementwise_copysign(x, sign); }
INTERNAL vmask is_nan(vreal x) { return x != x; }
INTERNAL vmask is_finite(vreal x) { return fabs(x) < INFINITY; }
INTERNAL vmask is_finite_nonzero(vreal x) { return (x != 0) & is_finite(x); }
INTERNAL vmask has_sign_bit(vreal x) { return AS(vmask, x) < 0; }

INTERNAL vmask is_odd(vword n) { return AS(vmask, n << (WORD_BITS - 1)) < 0; }

// Flips the sign of y where the top bit of `sign` is set.
INTERNAL vreal xor_sign(vreal y, vword sign) { return from_bits(bits(y) ^ (sign & SIGN_BIT)); }

// The minimum and the maximum by one comparison and a select. Unlike fmin and fmax, each returns b
// if either operand is NaN, so a caller chooses the order that keeps or drops a NaN.
INTERNAL vreal select_min(vreal a, vreal b) { return a < b ? a : b; }
INTERNAL vreal select_max(vreal a, vreal b) { return a > b ? a : b; }

// Whether x is zero, subnormal, negative, infinite or NaN, by one unsigned comparison of its bits.
INTERNAL vmask is_not_positive_normal(vreal x) {
  return bits(x) - HIDDEN_BIT >= (word)(2 * EXPONENT_BIAS) << MANTISSA_BITS;
}

// Clamps x to [low, high]. NaN gives `low`.
INTERNAL vreal clamp_real(vreal x, vreal low, vreal high) {
  return select_min(select_max(x, low), high);
}

INTERNAL vmask clamp_int(vmask n, int low, int high) {
  return __builtin_elementwise_min(__builtin_elementwise_max(n, (vmask)low), (vmask)high);
}

// 2^n for n in the normal range.
INTERNAL vreal pow2(vmask n) { return from_bits(AS(vword, n + EXPONENT_BIAS) << MANTISSA_BITS); }

// Returns x 2^n, which may overflow or be subnormal. The power is applied as two normal factors,
// and the result is rounded only once if x 2^(n/2) is normal.
INTERNAL vreal scale_pow2(vreal x, vmask n) { return x * pow2(n >> 1) * pow2(n - (n >> 1)); }

// Returns n - bias as a real, for an integer n < 2^MANTISSA_BITS. It puts n in the mantissa of
// 2^MANTISSA_BITS and subtracts that power, as x86 cannot convert 64-bit lanes before AVX-512.
INTERNAL vreal small_uint_to_real(vword n, vreal bias) {
  return from_bits(n | bits(POW2(MANTISSA_BITS))) - (POW2(MANTISSA_BITS) + bias);
}

// x = mantissa 2^exponent with 1 <= |mantissa| < 2, for finite x other than zero.
typedef struct {
  vreal mantissa;
  vmask exponent;
} unpacked;

INTERNAL unpacked unpack(vreal x) {
  vmask tiny = fabs(x) < MIN_NORMAL;
  // Giving a subnormal x the exponent of 1 and subtracting 1 multiplies it by
  // 2^(EXPONENT_BIAS - 1). No operand is subnormal, so this also works on a CPU that flushes
  // subnormals to zero.
  vword normal = tiny ? bits(from_bits(bits(x) | bits(1.0f)) - copysign(1, x)) : bits(x);
  vmask biased = AS(vmask, normal << 1 >> (MANTISSA_BITS + 1));
  return (unpacked){from_bits((normal & (SIGN_BIT | MANTISSA_MASK)) | bits(1.0f)),
                    biased - (tiny ? (vmask)(2 * EXPONENT_BIAS - 1) : (vmask)EXPONENT_BIAS)};
}

// Corrects a result y to a directed rounding mode. y is one of the two neighbours of the exact
// value, and the masks say whether y is negative, and whether it lies above or below that value.
// Returns what to add to the bits of y: -1, 0 or 1.
INTERNAL vmask rounding_step(enum rounding mode, vmask negative, vmask above, vmask below) {
  vmask up = negative ? (vmask)-1 : (vmask)1;
  vmask must_rise = mode == ROUND_rtp ? below : mode == ROUND_rtz ? below & negative : (vmask)0;
  vmask must_fall = mode == ROUND_rtn ? above : mode == ROUND_rtz ? above & !negative : (vmask)0;
  return must_rise ? up : must_fall ? -up : (vmask)0;
}
