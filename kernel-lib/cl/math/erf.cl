// erf and erfc. With a = |x|,
//
//   erf a = 2 / sqrt(pi) * (the integral of e^(-t^2) for t from 0 to a)
//   erf(-a) = -erf a,   erfc a = 1 - erf a,   erfc(-a) = 2 - erfc a
//
// In double, both expand around the nearest point of a table, which is faster than the
// long polynomials that the whole range would need. Let a = r + d, where r is a multiple of
// 1 / ERF_STEPS and |d| <= 1 / (2 ERF_STEPS). Let s = 2 / sqrt(pi) e^(-r^2) be the slope of erf at
// r. As e^(-(r + t)^2) = e^(-r^2) e^(-2 r t - t^2),
//
//   erf(r + d)  = erf r  + s d (1 + E)                                          (1)
//   erfc(r + d) = erfc r - s d (1 + E)                                          (2)
//
// where 1 + E is the mean of e^(-2 r t - t^2) for t from 0 to d. Integrating its Taylor series term
// by term gives, with u = r d and v = d^2,
//
//   1 + E = the sum over j, k >= 0 of (-2 u)^k (-v)^j / (k! j! (k + 2 j + 1))   (3)
//
// Float has no table. There, and beyond the table in double, erfc uses `erfc_scaled`.
// fit/erf.sollya makes all the tables and coefficients.
#include "fitted/erf.h"
#include "math/exponential.h"
#include "math/half.h"

// Splits 4 / (a + 2) into q + rest q / 4. Adding 2 rounds q to so few bits that z = q - 1 is exact,
// and so is its product with ERFC_SLOPE.
typedef struct {
  vreal q, z, rest;
} reciprocal;

INTERNAL reciprocal four_over_plus_2(vreal a) {
  vreal coarse = div_in_range(4, a + 2) + 2, q = coarse - 2;
  return (reciprocal){q, coarse - 3, fma(-q, a, fma(-2, coarse, 8))};
}

// `erfc_scaled` returns erfc a as 2^n p, for 0 <= a <= ERFC_LIMIT, beyond which the result
// underflows. e^(a^2) erfc a falls off like 1 / a, as q does, so their ratio varies little.
#if WORD_BITS == 32

// The logarithm of that ratio is within 1/40 of a straight line in z, which joins the exponent:
//
//   erfc a = e^t (q + ERFC(z)), where t = ERFC_SLOPE z - ERFC_SHIFT - a^2
//
// The polynomial is then so small that it needs no low word. t is reduced as in `exp_unrounded`.
INTERNAL scaled erfc_scaled(vreal a) {
  reciprocal w = four_over_plus_2(a);
  vreal minus_square = fma(-a, a, -ERFC_SHIFT), square_lo = fma(-a, a, -ERFC_SHIFT - minus_square);
  vreal shifted_n = fma(fma(w.z, ERFC_SLOPE, minus_square), LOG2E_HI, ROUND_SHIFT);
  vreal n = shifted_n - ROUND_SHIFT;
  vreal r_hi = fma(w.z, ERFC_SLOPE, fma(n, -LN2_HI, minus_square));
  // What q lacks adds rest (1 + 0.64 q) / 4 to the logarithm of the result, nearly.
  vreal r_lo = fma(w.rest, fma(w.q, 0.16f, 0.25f), fma(n, -LN2_LO, square_lo));
  vreal r = r_hi + r_lo, tail = fma(r * r, polynomial(r, EXP_TAIL), r_lo);

  vreal head = fma(w.q, r_hi, w.q), small = polynomial(w.z, ERFC);
  vreal error = fma(small, 1 + r_hi, fma(w.q, r_hi, w.q - head));
  return (scaled){head + fma(w.q + small, tail, error), shifted_n};
}

#else

// erfc a = e^(-a^2) q ERFC(z). All three factors are double words, and a^2 is exact.
INTERNAL scaled erfc_scaled(vreal a) {
  reciprocal w = four_over_plus_2(a);
  vreal low = w.rest * (0.25f * w.q);
  double_word factor =
      dw_mul(dw_polynomial(((double_word){w.z, low}), ERFC), (double_word){w.q, low});
  scaled_dw gaussian = exp_unrounded(two_product(a, -a));
  return (scaled){dw_round(dw_mul(dw_normalize(gaussian.p), factor)), gaussian.shifted_n};
}

#endif

// Returns erfc x for x > 0 or NaN. The result may be subnormal or zero.
SLOW_PATH vreal erfc_large(vreal x) {
  return is_nan(x) ? x + x : scale_any(erfc_scaled(clamp_real(x, 0, ERFC_LIMIT)));
}

#if WORD_BITS == 32

// Returns erf a for a > ERF_SPLIT, as 1 - 2^t / 4. A polynomial gives t = log2(4 erfc a), which is
// nearly 0 at ERF_SPLIT. From ERF_LIMIT on, erf a rounds to 1. With n = rint(t) and r = t - n,
//
//   1 - 2^t / 4 = (1 + c) + c (2^r - 1), where c = -2^n / 4 and 2^r - 1 = r EXP2_TAIL(r)
//
// 1 + c is exact until the result is within an ULP of 1, so only the small term has an error.
// The clamp keeps a NaN, which a caller with finite math may send this way.
INTERNAL vreal erf_large(vreal a) {
  vreal t = polynomial(select_min(ERF_LIMIT, a) - ERF_SPLIT, ERF_LARGE);
  vreal shifted_n = t + ROUND_SHIFT;
  vreal r = t - (shifted_n - ROUND_SHIFT);
  vreal c = scale_normal((scaled){-0.25f, shifted_n});
  return fma(c * r, polynomial(r, EXP2_TAIL), 1 + c);
}

// For a <= ERF_SPLIT, erf a = a + a ERF_SMALL(a^2).
EXPORT vreal _cl_erf(vreal x) {
  vreal a = fabs(x);
  vreal y = fma(a, polynomial(a * a, ERF_SMALL), a);
  vmask is_large = a > ERF_SPLIT;
  if (some_lane(is_large))
    y = is_large ? erf_large(a) : y;
  return copysign(y, x);
}

// Below this, erfc is a normal number.
#define ERFC_NORMAL_LIMIT 9.125f

// erfc x = (1 - sign) + sign erfc |x|. For a negative x the result is at least 1, so the error of
// erfc |x| counts for at most half as many ULP.
EXPORT vreal _cl_erfc(vreal x) {
  vreal sign = copysign(1, x);
  vreal y = fma(sign, scale_normal(erfc_scaled(fabs(select_max(x, -ERF_LIMIT)))), 1 - sign);
  vmask rare = !(x < ERFC_NORMAL_LIMIT);
  if (any_lane(rare))
    y = rare ? erfc_large(x) : y;
  return y;
}

#else

// An argument a = r + d, where r = row / ERF_STEPS is the nearest point of the table.
typedef struct {
  vreal r, d;
  vuint row;
} table_point;

// Splits a >= 0 exactly into r + d, after clamping it to `limit`. A NaN is passed on in d.
// The row index is clamped again as an integer, because on AArch64 `select_min` lets a signalling
// NaN through.
INTERNAL table_point nearest_point(vreal a, real limit) {
  vreal shifted = select_min(a, limit) + ROUND_SHIFT / ERF_STEPS;
  vreal r = shifted - ROUND_SHIFT / ERF_STEPS;
  vuint row = CAST(vuint, bits(shifted) - bits(ROUND_SHIFT / ERF_STEPS));
  return (table_point){r, select_min(limit, a) - r,
                       __builtin_elementwise_min(row, (vuint)(uint)(limit * ERF_STEPS))};
}

// Gathers column[index] for each lane.
INTERNAL vreal look_up(TABLE_SPACE real *column, vuint index) {
  vreal found = 0;
#pragma unroll
  for (int i = 0; i < WIDTH; i++)
    LANE(found, i) = column[(size_t)LANE(index, i)];
  return found;
}

#define SERIES(c) horner(u, c, LENGTH(c) > omitted + 2 ? LENGTH(c) - omitted : 2, 0, 1)

// Returns E of (3), with the terms grouped by their power of v:
//
//   E = u ERF_SERIES_0(u) + v ERF_SERIES_1(u) + v^2 ERF_SERIES_2(u) + v^3 ERF_SERIES_3(u)
//
// Each polynomial in u omits its `omitted` highest coefficients, but keeps at least two.
INTERNAL vreal taylor_correction(table_point point, int omitted) {
  vreal u = point.r * point.d;
  vreal v = point.d * point.d;
  vreal sum = fma(SERIES(ERF_SERIES_3), v, SERIES(ERF_SERIES_2));
  return fma(SERIES(ERF_SERIES_0), u, fma(sum, v, SERIES(ERF_SERIES_1)) * v);
}

// Evaluates (1), rearranged so that its largest term is exact. With m = min(r, 1),
//
//   erf(r + d) = (m + d) + (erf r - m) + d (s E + (s - 1))
//
// A row of ERF_TABLE holds erf r - m and s - 1. The head m + d is exact, and the other terms are
// under a fifth of the result. Where u is large, s is small, so E can omit four coefficients.
//
// For a tiny argument r is 0, and the last term alone would be subnormal, which the CPU may be set
// to flush to zero. So d moves from the head into the final fma.
EXPORT vreal _cl_erf(vreal x) {
  table_point point = nearest_point(fabs(x), ERF_TABLE_LIMIT);
  vmask tiny = fabs(x) < 8 * MIN_NORMAL;
  vreal head = tiny ? (vreal)0 : select_min(point.r, 1) + point.d;
  vreal tail = tiny ? point.d : look_up(ERF_TABLE, 2 * point.row);
  vreal slope_less_1 = look_up(ERF_TABLE + 1, 2 * point.row);
  vreal factor = fma(slope_less_1 + 1, taylor_correction(point, 4), slope_less_1);
  return copysign(head + fma(factor, point.d, tail), x);
}

// Evaluates (2) as a double word hi + lo. A row of ERFC_TABLE holds the high and the low word of
// erfc r, and s. For x <= -ERFC_TABLE_LIMIT the last row is used, and the result rounds to 2.
EXPORT vreal _cl_erfc(vreal x) {
  table_point point = nearest_point(fabs(x), ERFC_TABLE_LIMIT);
  vreal hi = look_up(ERFC_TABLE, 3 * point.row);
  vreal slope = look_up(ERFC_TABLE + 2, 3 * point.row);
  vreal lo = fma(-slope, fma(taylor_correction(point, 0), point.d, point.d),
                 look_up(ERFC_TABLE + 1, 3 * point.row));

  // erfc x = base + sign erfc |x|, where base is 0 or 2. The last fma recovers the rounding error
  // of the head, as FastTwoSum does.
  vreal sign = copysign(1, x);
  vreal base = 1 - sign;
  vreal head = fma(sign, hi, base);
  vreal y = head + fma(sign, lo, fma(sign, hi, base - head));
  vmask rare = !(x < ERFC_TABLE_LIMIT);
  if (any_lane(rare))
    y = rare ? erfc_large(x) : y;
  return y;
}

#endif

EXPORT_HALF_UNARY(_cl_erf)
EXPORT_HALF_UNARY(_cl_erfc)
