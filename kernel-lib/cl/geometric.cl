// The geometric functions, for widths 1 to 4. Sums run from the first lane to the last.
#include "math/half.h"
#include "math/wide.h"

INTERNAL real total(vreal p) {
  real sum = LANE(p, 0);
#pragma unroll
  for (int i = 1; i < WIDTH; i++)
    sum += LANE(p, i);
  return sum;
}

// In every lane. If one is NaN, the result is that of some other, or NaN.
INTERNAL vreal largest(vreal p) {
  vreal most = LANE(p, 0);
#pragma unroll
  for (int i = 1; i < WIDTH; i++)
    most = larger(LANE(p, i), most);
  return most;
}

// The power of two that brings the largest lane near 2^MANTISSA_BITS, as far as one factor can. No
// square overflows then, and what underflows is too small to count, in the sum or in a quotient.
INTERNAL vmask rescaling(vreal p) {
  vmask field = AS(vmask, bits(largest(magnitude(p))) >> MANTISSA_BITS);
  return clamp_int(EXPONENT_BIAS + MANTISSA_BITS - field, 1 - EXPONENT_BIAS, EXPONENT_BIAS - 1);
}

// The length of a rescaled vector that is finite and not zero, in every lane.
INTERNAL double_word norm(double_word p) {
  double_word squares = two_product(p.hi, p.hi);
  squares.lo = fma(p.hi + p.hi, p.lo, squares.lo);
  double_word sum = {LANE(squares.hi, 0), total(squares.lo)};
#pragma unroll
  for (int i = 1; i < WIDTH; i++)
    sum = plus(sum, LANE(squares.hi, i));
  return root(sum, false);
}

// The length of p times `unit`, which has a power of two for each lane.
INTERNAL real length_of(double_word p, vreal unit) {
  if (WIDTH == 1)
    return LANE(magnitude(p.hi * unit), 0);
  vmask n = rescaling(p.hi * unit);
  vreal y = rounded(norm((double_word){p.hi * pow2(n) * unit, p.lo * pow2(n) * unit})) * pow2(-n);
  // What the norm cannot take gives NaN. The sum of the magnitudes is right for all of that.
  return LANE(is_nan(y) ? (vreal)total(magnitude(p.hi)) : y, 0);
}

EXPORT real _cl_length(vreal p) { return length_of((double_word){p, 0}, 1); }

// The processor may be set to flush subnormal numbers. Tiny lanes are multiplied by this, so that
// the low word of a difference or a quotient is normal wherever it counts.
#define ENLARGE POW2(2 * MANTISSA_BITS)

// The larger comes first, as `two_sum` can overflow midway beside the largest number.
EXPORT real _cl_distance(vreal p, vreal q) {
  vmask in_order = magnitude(p) > magnitude(q);
  vreal first = in_order ? p : q;
  vmask tiny = magnitude(first) < MIN_NORMAL * ENLARGE;
  vreal up = tiny ? (vreal)ENLARGE : (vreal)1;
  return length_of(fast_two_sum(first * up, (in_order ? -q : -p) * up),
                   tiny ? (vreal)(1 / ENLARGE) : (vreal)1);
}

// Beside an infinity, a finite lane counts as zero.
EXPORT vreal _cl_normalize(vreal p) {
  vreal sum = total(magnitude(p));
  vmask infinite = magnitude(p) == INFINITY;
  if (any_lane(infinite))
    p = infinite ? with_sign_of(1, p) : 0 * p;
  vreal q = p * pow2(rescaling(p));
  vreal enlarged = rounded(over((double_word){q * ENLARGE, 0}, norm((double_word){q, 0})));
  return sum == 0 ? p : with_sign_of(enlarged * (1 / ENLARGE), p);
}

EXPORT real _cl_dot(vreal p, vreal q) { return total(p * q); }

#if WIDTH >= 3
// Both products are rounded alike, so parallel vectors give exactly zero.
EXPORT vreal _cl_cross(vreal p, vreal q) {
  vreal y = 0;
  y.xyz = p.yzx * q.zxy - p.zxy * q.yzx;
  return y;
}
EXPORT_HALF_BINARY(_cl_cross)
#endif

#if WORD_BITS == 32
EXPORT float _cl_fast_length(vfloat p) { return LANE(rounded_root(total(p * p)), 0); }

EXPORT float _cl_fast_distance(vfloat p, vfloat q) { return _cl_fast_length(p - q); }

EXPORT vfloat _cl_fast_normalize(vfloat p) {
  float sum = total(p * p);
  return sum < MIN_NORMAL ? p : rounded_quotient(p, rounded_root(sum));
}

INTERNAL half scalar_to_half(float x) { return LANE(to_half(x), 0); }

// In float, the square of a half neither overflows nor underflows.
EXPORT half _cl_length(vhalf p) { return scalar_to_half(_cl_fast_length(half_to_float(p))); }

EXPORT half _cl_distance(vhalf p, vhalf q) {
  return scalar_to_half(_cl_fast_distance(half_to_float(p), half_to_float(q)));
}

EXPORT half _cl_dot(vhalf p, vhalf q) {
  return scalar_to_half(_cl_dot(half_to_float(p), half_to_float(q)));
}

EXPORT_HALF_UNARY(_cl_normalize)
#endif
