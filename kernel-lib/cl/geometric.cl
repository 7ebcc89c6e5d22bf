// The geometric functions, for widths 1 to 4. Sums run from the first lane to the last.
#include "math/half.h"
#include "math/dw_arithmetic.h"

INTERNAL real sum_lanes(vreal p) {
  real sum = LANE(p, 0);
#pragma unroll
  for (int i = 1; i < WIDTH; i++)
    sum += LANE(p, i);
  return sum;
}

// Returns the largest lane of p, in every lane. If a lane is NaN, the result is NaN or some other
// lane.
INTERNAL vreal max_lane(vreal p) {
  vreal most = LANE(p, 0);
#pragma unroll
  for (int i = 1; i < WIDTH; i++)
    most = select_max(LANE(p, i), most);
  return most;
}

// Returns the n for which 2^n brings the largest lane near 2^MANTISSA_BITS, as far as one normal
// factor can. Then no square overflows, and whatever underflows is negligible in the sum and in a
// quotient.
INTERNAL vmask scale_exponent(vreal p) {
  vmask field = AS(vmask, bits(max_lane(fabs(p))) >> MANTISSA_BITS);
  return clamp_int(EXPONENT_BIAS + MANTISSA_BITS - field, 1 - EXPONENT_BIAS, EXPONENT_BIAS - 1);
}

// Returns sqrt(sum of p_i^2) in every lane, for a rescaled vector that is finite and not zero.
INTERNAL double_word norm(double_word p) {
  double_word squares = two_product(p.hi, p.hi);
  squares.lo = fma(p.hi + p.hi, p.lo, squares.lo);
  double_word sum = {LANE(squares.hi, 0), sum_lanes(squares.lo)};
#pragma unroll
  for (int i = 1; i < WIDTH; i++)
    sum = dw_add(sum, LANE(squares.hi, i));
  return dw_sqrt(sum);
}

// Returns the length of the vector p times `unit`, which holds a power of two for each lane.
INTERNAL real length_of(double_word p, vreal unit) {
  if (WIDTH == 1)
    return LANE(fabs(p.hi * unit), 0);
  vmask n = scale_exponent(p.hi * unit);
  vreal y = dw_round(norm((double_word){p.hi * pow2(n) * unit, p.lo * pow2(n) * unit})) * pow2(-n);
  // `norm` gives NaN if p is zero, or has an infinity or a NaN. In each of those cases the sum of
  // the magnitudes is the right result.
  return LANE(is_nan(y) ? (vreal)sum_lanes(fabs(p.hi)) : y, 0);
}

EXPORT real _cl_length(vreal p) { return length_of((double_word){p, 0}, 1); }

// The CPU may be set to flush subnormals to zero. Tiny lanes are multiplied by this factor, so that
// the low word of a difference or a quotient is normal wherever it matters.
#define SCALE_UP POW2(2 * MANTISSA_BITS)

// distance is the length of the exact difference. That comes from FastTwoSum with the larger
// operand first, as TwoSum can overflow in an intermediate step next to the largest finite number.
EXPORT real _cl_distance(vreal p, vreal q) {
  vmask in_order = fabs(p) > fabs(q);
  vreal first = in_order ? p : q;
  vmask tiny = fabs(first) < MIN_NORMAL * SCALE_UP;
  vreal up = tiny ? (vreal)SCALE_UP : (vreal)1;
  return length_of(fast_two_sum(first * up, (in_order ? -q : -p) * up),
                   tiny ? (vreal)(1 / SCALE_UP) : (vreal)1);
}

// normalize is p / length(p), and returns a zero vector unchanged. If p has infinite lanes, they
// count as +-1 and the finite ones as zero.
EXPORT vreal _cl_normalize(vreal p) {
  vreal sum = sum_lanes(fabs(p));
  vmask infinite = fabs(p) == INFINITY;
  if (any_lane(infinite))
    p = infinite ? copysign(1, p) : 0 * p;
  vreal q = p * pow2(scale_exponent(p));
  vreal scaled_up = dw_round(dw_div((double_word){q * SCALE_UP, 0}, norm((double_word){q, 0})));
  return sum == 0 ? p : copysign(scaled_up * (1 / SCALE_UP), p);
}

EXPORT real _cl_dot(vreal p, vreal q) { return sum_lanes(p * q); }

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
EXPORT float _cl_fast_length(vfloat p) { return LANE(sqrt_rte(sum_lanes(p * p)), 0); }

EXPORT float _cl_fast_distance(vfloat p, vfloat q) { return _cl_fast_length(p - q); }

EXPORT vfloat _cl_fast_normalize(vfloat p) {
  float sum = sum_lanes(p * p);
  return sum < MIN_NORMAL ? p : div_rte(p, sqrt_rte(sum));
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
