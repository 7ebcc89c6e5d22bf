// The portable fma for double. Part of primitive/fma.h.

// Veltkamp's splitting: returns two parts of at most 26 bits each, whose sum is x.
INTERNAL double_word split(vreal x) {
  vreal big = x * (0x1p27 + 1);
  vreal hi = big - (big - x);
  return (double_word){hi, x - hi};
}

// Returns a b + c correctly rounded, with a low word that has the sign of the rounding error.
// Dekker's product and TwoSum give the exact result as three terms, and the two small ones are
// added with rounding to odd. Nothing may overflow, and no low word may be subnormal, as the CPU
// may be set to flush subnormals to zero.
INTERNAL double_word fma_in_range(vreal a, vreal b, vreal c) {
  double_word x = split(a);
  double_word y = split(b);
  vreal product = a * b;
  vreal product_lo = (((x.hi * y.hi - product) + x.hi * y.lo) + x.lo * y.hi) + x.lo * y.lo;
  double_word sum = two_sum(product, c);
  return two_sum(sum.hi, sum_to_odd(sum.lo, product_lo));
}

// Returns a b + c for any non-zero a and b. It multiplies the mantissas, scales c by the product's
// exponent, and applies that exponent at the end.
SLOW_PATH vreal fma_at_any_scale(vreal a, vreal b, vreal c) {
  unpacked x = unpack(a);
  unpacked y = unpack(b);
  unpacked z = unpack(c);
  vmask gap = z.exponent - (x.exponent + y.exponent);
  // If c is far smaller than the product it can only break a tie, so any tiny number of its sign
  // does as well.
  vreal addend = c == 0 ? c : z.mantissa * pow2(clamp_int(gap, -200, 60));
  double_word sum = fma_in_range(x.mantissa, y.mantissa, addend);
  vreal result = scale_rounding_once(sum, clamp_int(x.exponent + y.exponent, -1300, 1300));

  // If the product is far smaller than c, it is under a quarter of an ULP of c, and c is the
  // result.
  result = ((gap > 60) & (c != 0)) | !is_finite(c) ? c : result;
  return is_finite(a) & is_finite(b) ? result : a * b + c;
}

// The fast path covers moderate operands, and a zero factor, whose product needs no correction.
static __attribute__((noinline)) vreal portable_fma(vreal a, vreal b, vreal c) {
  vreal product = a * b;
  vmask exact_product = (a == 0) | (b == 0);
  vreal y = exact_product ? product + c : fma_in_range(a, b, c).hi;
  // These bounds keep both factors above 2^-950, and the product below 2^950.
  vmask in_range =
      (fabs(a) < 0x1p475) & (fabs(b) < 0x1p475) & (fabs(c) < 0x1p1020) & (fabs(product) > 0x1p-475);
  vmask rare = !(in_range | exact_product);
  if (any_lane(rare))
    y = rare ? fma_at_any_scale(a, b, c) : y;
  return y;
}
