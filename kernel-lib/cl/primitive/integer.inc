// Conversions between ELEMENT and INTEGER. Part of primitive/integer.h.

// A whole number to the nearest value of the type. NaN gives 0.
INTERNAL vinteger JOIN(saturate_to_, INTEGER)(vreal whole) {
  const int precision = PRECISION_OF(INTEGER);
  vreal fitted = clamp_real(is_nan(whole) ? (vreal)0 : whole, (real)MIN_OF(INTEGER),
                            largest_within(precision));
  vinteger n = CAST(vinteger, fitted);
  if (precision <= MANTISSA_BITS + 1)
    return n;
  return CAST(vinteger, whole >= POW2(precision)) ? (vinteger)MAX_OF(INTEGER) : n;
}

// Rounds to nearest, converts back to see which side that fell on, and steps if it must.
INTERNAL vreal JOIN(round_from_, INTEGER)(vinteger n, enum rounding mode) {
  const int precision = PRECISION_OF(INTEGER);
  vreal nearest = CAST(vreal, n);
  if (mode == ROUND_rte || precision <= MANTISSA_BITS + 1)
    return nearest;
  // 2^precision would not convert back. The real just under it is the other neighbour of n.
  vreal y = nearest < largest_within(precision) ? nearest : largest_within(precision);
  vinteger back = CAST(vinteger, y);
  vmask step = rounding_step(mode, has_sign_bit(y), CAST(vmask, back > n), CAST(vmask, back < n));
  return from_bits(bits(y) + AS(vword, step));
}

// Without _sat, what lies out of range is the implementation's choice. The portable one saturates.
#define STAMP(mode) \
  INTERNAL vinteger PRIMITIVE(ELEMENT, _to_, INTEGER, _sat, mode)(vreal x) { \
    return JOIN(saturate_to_, INTEGER)(round_to_whole(mode, x)); \
  } \
  INTERNAL vinteger PRIMITIVE(ELEMENT, _to_, INTEGER, mode)(vreal x) { \
    return PRIMITIVE(ELEMENT, _to_, INTEGER, _sat, mode)(x); \
  } \
  INTERNAL vreal PRIMITIVE(INTEGER, _to_, ELEMENT, mode)(vinteger n) { \
    return JOIN(round_from_, INTEGER)(n, ROUND##mode); \
  }
FOR_EACH_ROUNDING(STAMP)
#undef STAMP
