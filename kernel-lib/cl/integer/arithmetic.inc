// The arithmetic of one INTEGER. Part of arithmetic.cl.

EXPORT vinteger _cl_max(vinteger x, vinteger y) { return __builtin_elementwise_max(x, y); }

EXPORT vinteger _cl_min(vinteger x, vinteger y) { return __builtin_elementwise_min(x, y); }

EXPORT vinteger _cl_clamp(vinteger x, vinteger low, vinteger high) {
  return _cl_min(_cl_max(x, low), high);
}

EXPORT vunsigned _cl_abs_diff(vinteger x, vinteger y) {
  return UNSIGNED(_cl_max(x, y)) - UNSIGNED(_cl_min(x, y));
}

EXPORT vunsigned _cl_abs(vinteger x) { return _cl_abs_diff(x, (vinteger)0); }

EXPORT vinteger _cl_add_sat(vinteger x, vinteger y) { return __builtin_elementwise_add_sat(x, y); }

EXPORT vinteger _cl_sub_sat(vinteger x, vinteger y) { return __builtin_elementwise_sub_sat(x, y); }

// hadd and rhadd avoid overflow by the identities x + y = 2 (x & y) + (x ^ y) = 2 (x | y) - (x ^
// y).
EXPORT vinteger _cl_hadd(vinteger x, vinteger y) { return (x & y) + ((x ^ y) >> 1); }

EXPORT vinteger _cl_rhadd(vinteger x, vinteger y) { return (x | y) - ((x ^ y) >> 1); }

EXPORT vinteger _cl_mul_hi(vinteger x, vinteger y) { return mul_hi(x, y); }

EXPORT vinteger _cl_mad_hi(vinteger a, vinteger b, vinteger c) {
  return WRAPPED(UNSIGNED(mul_hi(a, b)) + UNSIGNED(c));
}

EXPORT vinteger _cl_mad_sat(vinteger a, vinteger b, vinteger c) { return saturated_mad(a, b, c); }

#if WIDTH > 1
EXPORT vinteger _cl_max(vinteger x, INTEGER y) { return _cl_max(x, (vinteger)y); }

EXPORT vinteger _cl_min(vinteger x, INTEGER y) { return _cl_min(x, (vinteger)y); }

EXPORT vinteger _cl_clamp(vinteger x, INTEGER low, INTEGER high) {
  return _cl_clamp(x, (vinteger)low, (vinteger)high);
}
#endif
