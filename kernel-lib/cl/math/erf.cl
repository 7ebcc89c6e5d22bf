// erf and erfc. fit/erf.sollya gives the form of each piece.
#include "fitted/erf.h"
#include "math/exponential.h"
#include "math/half.h"

// Polynomials for the whole range are long, and a table is quicker. With r the nearest of its
// points and s the slope there, erf(r + d) = erf r + s d (1 + excess).
typedef struct {
  vreal r, d;
  vuint row;
} point;

// For a >= 0. NaN stays in d. The row has a limit of its own, as on AArch64 `smaller` lets a
// signalling NaN through.
INTERNAL point nearest_point(vreal a) {
  vreal shifted = smaller(a, LAST_ROW) + ROUNDER / ERF_STEPS;
  vreal r = shifted - ROUNDER / ERF_STEPS;
  vuint row = CAST(vuint, bits(shifted) - bits(ROUNDER / ERF_STEPS));
  return (point){r, smaller(LAST_ROW, a) - r,
                 __builtin_elementwise_min(row, (vuint)(uint)(LAST_ROW * ERF_STEPS))};
}

INTERNAL vreal look_up(SCATTERED real *column, vuint index) {
  vreal found = 0;
#pragma unroll
  for (int i = 0; i < WIDTH; i++)
    LANE(found, i) = column[(size_t)LANE(index, i)];
  return found;
}

// Each long series leaves out its last `spared` terms.
INTERNAL vreal excess(point at, int spared) {
  vreal u = at.r * at.d;
  vreal v = at.d * at.d;
  vreal sum = horner(u, MEAN_1, LENGTH(MEAN_1) - spared, 0, 1);
#if WORD_BITS == 64
  sum = fma(fma(MEAN_3[0], v, horner(u, MEAN_2, LENGTH(MEAN_2) - spared, 0, 1)), v, sum);
#endif
  return fma(horner(u, MEAN_0, LENGTH(MEAN_0) - spared, 0, 1), u, sum * v);
}

#if WORD_BITS == 32

// 1 - 2^t / 4 = (1 - 2^n / 4) - (2^n / 4) (2^r - 1), where the first part is exact.
INTERNAL vreal erf_far(vreal a) {
  vreal t = polynomial(smaller(a, ERF_LIMIT) - ERF_SPLIT, ERF_FAR);
  vreal shifted_n = t + ROUNDER;
  vreal r = t - (shifted_n - ROUNDER);
  vreal step = scale_normal((scaled){-0.25f, shifted_n});
  return fma(step * r, polynomial(r, EXP2_TAIL), 1 + step);
}

EXPORT vreal _cl_erf(vreal x) {
  vreal a = magnitude(x);
  vreal y = fma(a, polynomial(a * a, ERF_NEAR), a);
  vmask far = a > ERF_SPLIT;
  if (some_lane(far))
    y = far ? erf_far(a) : y;
  return with_sign_of(y, x);
}

#else

// min(r, 1) + d is exact, and the rest is under a fifth of the result. Where u is large the slope
// is small, so the series can be short.
//
// For a tiny argument that rest would be subnormal, and the processor may be set to flush it. So d
// joins it before it is rounded.
EXPORT vreal _cl_erf(vreal x) {
  point at = nearest_point(magnitude(x));
  vmask tiny = magnitude(x) < 8 * MIN_NORMAL;
  vreal head = tiny ? (vreal)0 : smaller(at.r, 1) + at.d;
  vreal rest = tiny ? at.d : look_up(ERF_ROWS, 2 * at.row);
  vreal slope_less_1 = look_up(ERF_ROWS + 1, 2 * at.row);
  vreal rise = fma(slope_less_1 + 1, excess(at, 2), slope_less_1);
  return with_sign_of(head + fma(rise, at.d, rest), x);
}

#endif

// It serves until the result underflows, with every factor in two words.
INTERNAL scaled_wide erfc_unrounded(vreal a) {
  // Adding 2 leaves s so few bits that s - 1 and 4 - 2 s are exact.
  vreal coarse = tame_quotient(4, a + 2) + 2;
  vreal s = coarse - 2;
  vreal low = fma(-s, a, fma(-2, coarse, 8)) * (0.25f * s);
  double_word factor = wide_polynomial(((double_word){coarse - 3, low}), ERFC);
  scaled_wide gauss = exp_unrounded(two_product(a, -a));
  return (scaled_wide){product(normalized(gauss.p), product(factor, (double_word){s, low})),
                       gauss.shifted_n};
}

SLOW_PATH vreal erfc_of_large(vreal x) {
  scaled_wide y = erfc_unrounded(clamp_real(x, 0, ERFC_LIMIT));
  return is_nan(x) ? x + x : scale_any((scaled){rounded(y.p), y.shifted_n});
}

// For a negative argument, erfc(-a) = 2 - erfc a, which is 2 beyond the last row.
EXPORT vreal _cl_erfc(vreal x) {
  point at = nearest_point(magnitude(x));
  vreal hi = look_up(ERFC_ROWS, 3 * at.row);
  vreal slope = look_up(ERFC_ROWS + 2, 3 * at.row);
  vreal lo = fma(-slope, fma(excess(at, 0), at.d, at.d), look_up(ERFC_ROWS + 1, 3 * at.row));

  vreal sign = with_sign_of(1, x);
  vreal base = 1 - sign;
  vreal head = fma(sign, hi, base);
  vreal y = head + fma(sign, lo, fma(sign, hi, base - head));
  vmask rare = !(x < LAST_ROW);
  if (any_lane(rare))
    y = rare ? erfc_of_large(x) : y;
  return y;
}

EXPORT_HALF_UNARY(_cl_erf)
EXPORT_HALF_UNARY(_cl_erfc)
