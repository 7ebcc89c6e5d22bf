// Conversions between ELEMENT and INTEGER. Part of primitive/integer.h.

// Converts an integral real to the nearest value of INTEGER. NaN gives 0.
INTERNAL vinteger JOIN(saturate_to_, INTEGER)(vreal integral) {
  const int precision = PRECISION_OF(INTEGER);
  vreal clamped = clamp_real(is_nan(integral) ? (vreal)0 : integral, (real)MIN_OF(INTEGER),
                             largest_within(precision));
  vinteger n = CAST(vinteger, clamped);
  if (precision <= MANTISSA_BITS + 1)
    return n;
  return CAST(vinteger, integral >= POW2(precision)) ? (vinteger)MAX_OF(INTEGER) : n;
}

// Converts n to a real under `mode`. It rounds to nearest, converts back to see on which side of n
// that fell, and moves one ULP if the mode requires it.
INTERNAL vreal JOIN(round_from_, INTEGER)(vinteger n, enum rounding mode) {
  const int precision = PRECISION_OF(INTEGER);
  vreal nearest = CAST(vreal, n);
  if (mode == ROUND_rte || precision <= MANTISSA_BITS + 1)
    return nearest;
  // 2^precision would overflow when converted back, so the real just below it is used, which is the
  // other neighbour of n.
  vreal y = nearest < largest_within(precision) ? nearest : largest_within(precision);
  vinteger back = CAST(vinteger, y);
  vmask step = rounding_step(mode, has_sign_bit(y), CAST(vmask, back > n), CAST(vmask, back < n));
  return from_bits(bits(y) + AS(vword, step));
}

// Without _sat, an out-of-range result is implementation-defined. The portable body saturates.
#define STAMP(mode) \
  INTERNAL vinteger PRIMITIVE(ELEMENT, _to_, INTEGER, _sat, mode)(vreal x) { \
    return JOIN(saturate_to_, INTEGER)(round_to_integral(mode, x)); \
  } \
  INTERNAL vinteger PRIMITIVE(ELEMENT, _to_, INTEGER, mode)(vreal x) { \
    return PRIMITIVE(ELEMENT, _to_, INTEGER, _sat, mode)(x); \
  } \
  INTERNAL vreal PRIMITIVE(INTEGER, _to_, ELEMENT, mode)(vinteger n) { \
    return JOIN(round_from_, INTEGER)(n, ROUND##mode); \
  }
FOR_EACH_ROUNDING(STAMP)
#undef STAMP
