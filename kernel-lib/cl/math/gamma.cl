// tgamma, lgamma and lgamma_r.
//
// For a large a = |x|, Stirling's series and the reflection formula apply:
//
//   ln gamma(a) = (a - 1/2) (ln a - 1) + STIRLING_CONSTANT + STIRLING(1 / a^2) / a
//   |gamma(-a)| = pi / (|a sin(pi a)| gamma(a))
//
// For a < 6, tgamma moves the argument up by the recurrence gamma(x + 1) = x gamma(x). That
// would cancel at the zeros of lgamma, which below STIRLING_LIMIT moves it to 2 + r, where r = x -
// rint(x). There, ln gamma(2 + r) = r LOG_GAMMA(r).
//
// The arithmetic is in double words, because the result must stay within 1 ULP after several
// factors, or after the exponential of a logarithm as large as 2^10.
#include "fitted/gamma.h"
#include "math/exponential.h"
#include "math/gamma_sign.h"
#include "math/logarithm.h"
#include "math/pair.h"

// Below this, gamma(x) equals 1 / x to more than the precision of a real.
#define TINY POW2(-MANTISSA_BITS - 8)
// From here on, gamma(x) overflows and gamma(-x) underflows.
#define RANGE_LIMIT (WORD_BITS == 32 ? 50.0f : 200.0f)

// |gamma(x)| is gamma(2 + r) multiplied by `factors` where `above` is true, and divided by
// `factors` elsewhere.
typedef struct {
  vmask above;
  double_word r, factors;
} recurrence;

// Applies the recurrence to x, for |x| < STIRLING_LIMIT. With n = rint(x),
//
//   n > 1:   gamma(x) = gamma(2 + r) (x - 1) (x - 2) ... (2 + r)
//   n <= 1:  gamma(x) = gamma(2 + r) / (x (x + 1) ... r (1 + r))
//
// Each factor is exact, as it is nearer to 0 than the one before. The exception is 1 + r, which
// starts the product as a double word. For n <= 1 the loop runs over the negated factors, so that
// it counts down in both cases. The product's sign is dropped at the end.
INTERNAL recurrence apply_recurrence(vreal x) {
  vreal n = (x + ROUND_SHIFT) - ROUND_SHIFT;
  vreal r = x - n;
  vmask above = n > 1;
  vreal factor = above ? x - 1 : -x;
  vreal stop = above ? r + 1.5f : -0.5f - r;
  double_word factors = fast_two_sum(1, above ? (vreal)0 : r);
  for (; some_lane(factor > stop); factor -= 1)
    factors = dw_mul(factors, factor > stop ? factor : (vreal)1);
  return (recurrence){above, {r, 0}, {fabs(factors.hi), xor_sign(factors.lo, bits(factors.hi))}};
}

// Returns ln gamma(z) / 2 by Stirling's series, for z >= STIRLING_LIMIT or z >= 6. It is halved
// because the full value could overflow before it is rounded. The derivative is ln z - 1 / (2 z),
// nearly.
INTERNAL double_word half_stirling(double_word z, bool from_6) {
  vreal a = z.hi;
  double_word log = log_dw(reduce_normal(a, 0));
  double_word main = dw_mul(fast_two_sum(log.hi - 1, log.lo), fast_two_sum(0.5f * a, -0.25f));
  vreal w = div_rte(1, a);
  vreal series = from_6 ? polynomial(w * w, STIRLING_FROM_6) : polynomial(w * w, STIRLING);
  double_word small = fast_two_sum(STIRLING_CONSTANT_HI, w * series);
  double_word sum = fast_two_sum(main.hi, 0.5f * small.hi);
  small.lo = fma(z.lo, fma(w, -0.5f, log.hi), small.lo + STIRLING_CONSTANT_LO);
  return (double_word){sum.hi, sum.lo + fma(0.5f, small.lo, main.lo)};
}

// Returns |a sin(pi x)| / pi = a r SINC(r^2), where r is the distance from x to the nearest
// integer.
INTERNAL double_word reflection(vreal x, vreal a) {
  vreal r = fabs(x - round_to_integral(_rte, x));
  return dw_mul(dw_polynomial(two_product(r, r), SINC), two_product(r, a));
}

// Returns a (a + 1) ... (a + 5) = u (u + 4) (u + 6), where u = a (a + 5), for a < 8.
INTERNAL double_word rising_factorial(vreal a) {
  double_word u = dw_mul(fast_two_sum(5, a), a);
  return dw_mul(dw_mul(u, dw_add(u, 4)), dw_add(u, 6));
}

// With z = a + 6 if a is small and otherwise z = a, gamma(a) = e^t / factors. Here t = ln gamma(z).
// The power of two is applied last, so nothing overflows
// or underflows early. At the poles, a negative integer gives NaN and a zero the infinity of its
// sign.
EXPORT vreal _cl_tgamma(vreal x) {
  vreal a = select_min(fabs(x), RANGE_LIMIT);
  vmask is_small = a < 6;
  double_word z = fast_two_sum(is_small ? (vreal)6 : (vreal)0, a);
  double_word t = dw_normalize(half_stirling(z, true));
  vreal twice = copysign(2, x);
  scaled_dw y = exp_unrounded((double_word){twice * t.hi, twice * t.lo});
  double_word top = dw_normalize(y.p);
  double_word bottom = dw_select(is_small, rising_factorial(a), (double_word){1, 0});
  if (some_lane(x < 0)) {
    top = dw_select(x < 0, dw_mul(top, bottom), top);
    bottom = dw_select(x < 0, reflection(x, a), bottom);
  }
  vreal inverse = div_in_range(1, bottom.hi), first = top.hi * inverse;
  vreal remainder = fma(-first, bottom.lo, fma(-first, bottom.hi, top.hi) + top.lo);
  vreal result = scale_any((scaled){fma(remainder, inverse, first), y.shifted_n});
  result = gamma_is_negative(x) ? -result : result;
  vmask rare = !(fabs(x) > TINY) | is_pole(x);
  if (any_lane(rare))
    result = (x < 0) & is_pole(x) ? (vreal)NAN : rare ? div_rte(1, x) : result;
  return result;
}

// ln |gamma(x)| = ln gamma(2 + r) +- ln factors, for |x| < STIRLING_LIMIT.
INTERNAL vreal log_gamma_small(vreal x) {
  recurrence reduced = apply_recurrence(x);
  double_word log = log_dw(reduce_dw(reduced.factors));
  double_word base = dw_mul(dw_polynomial(reduced.r, LOG_GAMMA), reduced.r.hi);
  return dw_round(dw_add(base, dw_select(reduced.above, log, dw_neg(log))));
}

// Returns ln |gamma(x)| for |x| >= STIRLING_LIMIT. For a negative x, that is -(ln gamma(-x) + ln
// reflection).
INTERNAL vreal log_gamma_large(vreal x) {
  double_word t = half_stirling((double_word){fabs(x), 0}, false);
  vreal y = t.hi < INFINITY ? 2 * dw_round(t) : (vreal)INFINITY;
  if (some_lane(x < 0)) {
    double_word log = log_dw(reduce_dw(reflection(x, -x)));
    y = x < 0 ? -dw_round(dw_add((double_word){2 * t.hi, 2 * t.lo}, log)) : y;
  }
  return y;
}

// ln |gamma(x)| is -ln |x| for a tiny x, and +infinity at the poles and the infinities.
SLOW_PATH vreal log_gamma_special(vreal x) {
  vreal a = fabs(x);
  return is_nan(x)               ? x + x
         : (a > 0) & (a <= TINY) ? -log_core(reduce_positive(a))
                                 : (vreal)INFINITY;
}

EXPORT vreal _cl_lgamma(vreal x) {
  vmask is_small = fabs(x) < STIRLING_LIMIT;
  vreal y = x;
  if (some_lane(is_small))
    y = log_gamma_small(is_small ? x : (vreal)2);
  if (some_lane(!is_small))
    y = is_small ? y : log_gamma_large(x);
  vmask rare = !(fabs(x) > TINY) | is_pole(x) | (x == INFINITY);
  if (any_lane(rare))
    y = rare ? log_gamma_special(x) : y;
  return y;
}

INTERNAL int_pair log_gamma_and_sign(vreal x) { return (int_pair){_cl_lgamma(x), gamma_sign(x)}; }

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_INT, _cl_lgamma_r, log_gamma_and_sign)
EXPORT_HALF_UNARY(_cl_tgamma)
EXPORT_HALF_UNARY(_cl_lgamma)
