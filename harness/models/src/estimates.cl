// Estimate instructions, which every model shares.
//
// A vendor specifies only the largest error of such an instruction. So a model gives the number
// that is farthest from the exact result within that error. A hash of the operand picks the side.

#define LN_2 0x1.62e42fefa39efp-1
#define TWO_PI 0x1.921fb54442d18p2

// Returns 2^x to about 50 bits, as 2^n e^r with n = rint(x), by the Taylor series of e^r.
static double exact_exp2(double x) {
  if (x != x)
    return x;
  double near = fmin(fmax(x, -2000), 2000), n = rint(near), r = (near - n) * LN_2, sum = 1;
  for (int k = 14; k > 0; k--)
    sum = 1 + sum * r / k;
  return scale(sum, (int)n);
}

// Returns log2 x to about 50 bits. With x = m 2^n and s = (m - 1) / (m + 1),
// ln m = 2 (s + s^3 / 3 + s^5 / 5 + ...).
static double exact_log2(double x) {
  if (x <= 0 || !is_finite(x))
    return x == 0 ? -(double)INFINITY : x < 0 ? (double)NAN : x;
  int n;
  double m = split(x, &n), sum = 0;
  if (m < 0.75)
    m *= 2, n--;
  double s = (m - 1) / (m + 1);
  for (int k = 23; k > 0; k -= 2)
    sum = 1.0 / k + sum * s * s;
  return n + 2 * s * sum / LN_2;
}

// Returns sin(2 pi t) to about 50 bits, by its Taylor series within a quarter turn of 0.
static double exact_sin_of_turns(double t) {
  double r = t == 0 ? t : t - rint(t), sum = 1;
  double angle = TWO_PI * (fabs(r) > 0.25 ? copysign(0.5, r) - r : r);
  for (int k = 22; k > 0; k -= 2)
    sum = 1 - sum * angle * angle / (k * (k + 1));
  return angle * sum;
}

// Returns cos(2 pi t) to about 50 bits.
static double exact_cos_of_turns(double t) { return exact_sin_of_turns(0.25 - fabs(t - rint(t))); }

// Whether the estimate for this operand lies above the exact result. The hash takes in the exponent
// too, so each significand meets both sides.
static bool errs_upward(double operand) {
  ulong mixed = as_ulong(operand) * 0x9e3779b97f4a7c15UL;
  return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15UL >> 63;
}

// Returns an estimate with an absolute error of at most `error`, which is 0 or at least half an
// ULP. Overflow is exact, and so are the results for zeros, infinities and NaN, which the manuals
// list.
static __attribute__((noinline)) double within(double error, real_format format, double operand,
                                               double exact) {
  double nearest = round_to_format(exact, format, ROUND_rte);
  if (operand == 0 || !is_finite(operand) || !is_finite(nearest))
    return nearest;
  return errs_upward(operand) ? round_to_format(exact + error, format, ROUND_rtn)
                              : round_to_format(exact - error, format, ROUND_rtp);
}

// Returns an estimate with an error of at most so many ULP, which never crosses zero. At a power of
// two, an ULP is the smaller of the two spacings.
static double within_ulps(double ulps, real_format format, double operand, double exact) {
  double nearest = round_to_format(exact, format, ROUND_rte);
  if (nearest == 0)
    return nearest;
  double y = within(ulps * spacing_at(exact * (1 - 0x1p-53), format), format, operand, exact);
  return (y < 0) != (exact < 0) || y == 0 ? copysign(0.0, exact) : y;
}
