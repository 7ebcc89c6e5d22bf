// The operations that an INTEGER of up to 32 bits performs in the type of twice its size. Part of
// arithmetic.cl.
#if INTEGER_BITS < 64

OVERLOADED vwider widened(vinteger x) { return CAST(vwider, x); }

OVERLOADED vinteger mul_hi(vinteger a, vinteger b) {
  return CAST(vinteger, widened(a) * widened(b) >> INTEGER_BITS);
}

OVERLOADED vinteger saturated_mad(vinteger a, vinteger b, vinteger c) {
  vwider sum = widened(a) * widened(b) + widened(c);
  sum = __builtin_elementwise_max(sum, (vwider)MIN_OF(INTEGER));
  return CAST(vinteger, __builtin_elementwise_min(sum, (vwider)MAX_OF(INTEGER)));
}

EXPORT vwider _cl_upsample(vinteger high, vunsigned low) {
  return widened(high) << INTEGER_BITS | CAST(vwider, low);
}

#endif
