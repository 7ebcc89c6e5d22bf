// tgamma, lgamma and lgamma_r. All of it is in two words, as up to thirteen factors, or a logarithm
// of 2^10, must leave the result within a last place.
//
// Below STIRLING_LIMIT, gamma(x + 1) = x gamma(x) leads to 2 + r, where r = x - rint(x). Beyond it
// Stirling's series serves, and for a negative x, |gamma(x)| = pi / |x sin(pi r) gamma(-x)|.
#include "fitted/gamma.h"
#include "math/exponential.h"
#include "math/logarithm.h"
#include "math/pair.h"
#include "primitive/round.h"

// Below this, gamma(x) is 1 / x.
#define TINY POW2(-MANTISSA_BITS - 8)
// From here on, gamma(x) overflows and gamma(-x) underflows.
#define RANGE_LIMIT (WORD_BITS == 32 ? 50.0f : 200.0f)

// |gamma(x)| is gamma(2 + r) times `factors` where `above`, and over them elsewhere.
typedef struct {
  vmask above;
  double_word r, factors;
} recurrence;

// Above, the factors are x - 1, x - 2, ..., 2 + r. Below, they are x, x + 1, ..., r, which are
// exact as each is nearer to 0 than the last, and then 1 + r, which need not be.
INTERNAL recurrence recur(vreal x) {
  vreal n = (x + ROUNDER) - ROUNDER;
  vreal r = x - n;
  vmask above = n > 1;
  vreal factor = above ? x - 1 : -x;
  vreal stop = above ? r + 1.5f : -0.5f - r;
  double_word factors = fast_two_sum(1, above ? (vreal)0 : r);
  for (; some_lane(factor > stop); factor -= 1)
    factors = times(factors, factor > stop ? factor : (vreal)1);
  return (recurrence){above, {r, 0}, {magnitude(factors.hi), flip(factors.lo, bits(factors.hi))}};
}

// ln gamma(a) / 2 for a >= STIRLING_LIMIT. The whole could overflow before it is rounded.
INTERNAL double_word half_stirling(vreal a) {
  double_word log = log_wide(reduce_normal(a, 0));
  double_word main = product(fast_two_sum(log.hi - 1, log.lo), fast_two_sum(0.5f * a, -0.25f));
  vreal w = rounded_quotient(1, a);
  double_word small = fast_two_sum(STIRLING_CONSTANT_HI, w * polynomial(w * w, STIRLING));
  double_word sum = fast_two_sum(main.hi, 0.5f * small.hi);
  return (double_word){sum.hi, sum.lo + fma(0.5f, small.lo + STIRLING_CONSTANT_LO, main.lo)};
}

// |a sin(pi x)| / pi.
INTERNAL double_word reflection(vreal x, vreal a) {
  vreal r = magnitude(x - round_to_whole(_rte, x));
  return product(wide_polynomial(two_product(r, r), SINC), two_product(r, a));
}

INTERNAL vmask is_pole(vreal x) { return (x <= 0) & is_whole(x); }

// Gamma is negative where the floor of x is negative and odd.
INTERNAL vmask is_negative(vreal x) { return (x < 0) & !is_whole(0.5f * round_to_whole(_rtn, x)); }

INTERNAL vreal gamma_near(vreal x) {
  recurrence x_is = recur(x);
  double_word inverse = wide_polynomial(x_is.r, INVERSE_GAMMA);
  return rounded(tame_over(choose(x_is.above, x_is.factors, (double_word){1, 0}),
                           choose(x_is.above, inverse, product(inverse, x_is.factors))));
}

INTERNAL vreal gamma_far(vreal x) {
  vreal a = clamp_real(magnitude(x), STIRLING_LIMIT, RANGE_LIMIT);
  double_word t = normalized(half_stirling(a));
  vreal twice = with_sign_of(2, x);
  scaled_wide y = exp_unrounded((double_word){twice * t.hi, twice * t.lo});
  vreal p = rounded(y.p);
  if (some_lane(x < 0))
    p = x < 0 ? rounded(over(normalized(y.p), reflection(x, a))) : p;
  return scale_any((scaled){p, y.shifted_n});
}

EXPORT vreal _cl_tgamma(vreal x) {
  vmask near = magnitude(x) < STIRLING_LIMIT;
  vreal y = x;
  if (some_lane(near))
    y = gamma_near(near ? x : (vreal)2);
  if (some_lane(!near))
    y = near ? y : gamma_far(x);
  y = is_negative(x) ? -y : y;
  vmask rare = !(magnitude(x) > TINY) | is_pole(x);
  if (any_lane(rare))
    y = (x < 0) & is_pole(x) ? (vreal)NAN : rare ? rounded_quotient(1, x) : y;
  return y;
}

INTERNAL vreal log_gamma_near(vreal x) {
  recurrence x_is = recur(x);
  double_word log = log_wide(reduce_wide(x_is.factors));
  double_word base = times(wide_polynomial(x_is.r, LOG_GAMMA), x_is.r.hi);
  return rounded(sum_of(base, choose(x_is.above, log, negated(log))));
}

INTERNAL vreal log_gamma_far(vreal x) {
  double_word t = half_stirling(magnitude(x));
  vreal y = t.hi < INFINITY ? 2 * rounded(t) : (vreal)INFINITY;
  if (some_lane(x < 0)) {
    double_word log = log_wide(reduce_wide(reflection(x, -x)));
    y = x < 0 ? -rounded(sum_of((double_word){2 * t.hi, 2 * t.lo}, log)) : y;
  }
  return y;
}

SLOW_PATH vreal log_gamma_special(vreal x) {
  vreal a = magnitude(x);
  return is_nan(x)               ? x + x
         : (a > 0) & (a <= TINY) ? -log_core(reduce_positive(a))
                                 : (vreal)INFINITY;
}

EXPORT vreal _cl_lgamma(vreal x) {
  vmask near = magnitude(x) < STIRLING_LIMIT;
  vreal y = x;
  if (some_lane(near))
    y = log_gamma_near(near ? x : (vreal)2);
  if (some_lane(!near))
    y = near ? y : log_gamma_far(x);
  vmask rare = !(magnitude(x) > TINY) | is_pole(x) | (x == INFINITY);
  if (any_lane(rare))
    y = rare ? log_gamma_special(x) : y;
  return y;
}

INTERNAL int_pair log_gamma_and_sign(vreal x) {
  vmask sign = is_pole(x) | is_nan(x) ? (vmask)0 : is_negative(x) ? (vmask)-1 : (vmask)1;
  return (int_pair){_cl_lgamma(x), CAST(vint, sign)};
}

FOR_EACH_WRITABLE_SPACE(EXPORT_STORING_INT, _cl_lgamma_r, log_gamma_and_sign)
EXPORT_HALF_UNARY(_cl_tgamma)
EXPORT_HALF_UNARY(_cl_lgamma)
