// The portable fma for double. Part of primitive/fma.h.

// Two halves of at most 26 bits each (Veltkamp).
INTERNAL double_word split(vreal x) {
  vreal big = x * (0x1p27 + 1);
  vreal hi = big - (big - x);
  return (double_word){hi, x - hi};
}

// a b + c rounded, and a remainder with the sign of the rounding error. Nothing may overflow, and
// no low word may be subnormal, as the processor may be set to flush those.
INTERNAL double_word fma_in_range(vreal a, vreal b, vreal c) {
  double_word x = split(a);
  double_word y = split(b);
  vreal product = a * b;
  vreal product_lo = (((x.hi * y.hi - product) + x.hi * y.lo) + x.lo * y.hi) + x.lo * y.lo;
  double_word sum = two_sum(product, c);
  return two_sum(sum.hi, sum_to_odd(sum.lo, product_lo));
}

// Works on mantissas, in units of the product's exponent. a and b are not zero.
SLOW_PATH vreal fma_at_any_scale(vreal a, vreal b, vreal c) {
  unpacked x = unpack(a);
  unpacked y = unpack(b);
  unpacked z = unpack(c);
  vmask gap = z.exponent - (x.exponent + y.exponent);
  // Far below the product, c only breaks ties, and any tiny number of its sign will do.
  vreal addend = c == 0 ? c : z.mantissa * pow2(clamp_int(gap, -200, 60));
  double_word sum = fma_in_range(x.mantissa, y.mantissa, addend);
  vreal result = scale_rounding_once(sum, clamp_int(x.exponent + y.exponent, -1300, 1300));

  // Far below c, the product is less than a quarter of its last place.
  result = ((gap > 60) & (c != 0)) | !is_finite(c) ? c : result;
  return is_finite(a) & is_finite(b) ? result : a * b + c;
}

static __attribute__((noinline)) vreal fma_portably(vreal a, vreal b, vreal c) {
  vreal product = a * b;
  vmask exact_product = (a == 0) | (b == 0);
  vreal y = exact_product ? product + c : fma_in_range(a, b, c).hi;
  // These bounds keep both factors above 2^-950, and the product below 2^950.
  vmask in_range = (magnitude(a) < 0x1p475) & (magnitude(b) < 0x1p475) & (magnitude(c) < 0x1p1020) &
                   (magnitude(product) > 0x1p-475);
  vmask rare = !(in_range | exact_product);
  if (any_lane(rare))
    y = rare ? fma_at_any_scale(a, b, c) : y;
  return y;
}
