// The bit operations of one INTEGER. Part of bits.cl. OpenCL C takes a shift count modulo the width
// of the type, so no count is undefined behaviour.

EXPORT vinteger _cl_popcount(vinteger x) { return __builtin_elementwise_popcount(x); }

EXPORT vinteger _cl_bit_reverse(vinteger x) { return __builtin_elementwise_bitreverse(x); }

EXPORT vinteger _cl_clz(vinteger x) {
  return __builtin_elementwise_clzg(x, (vinteger)INTEGER_BITS);
}

EXPORT vinteger _cl_ctz(vinteger x) {
  return __builtin_elementwise_ctzg(x, (vinteger)INTEGER_BITS);
}

EXPORT vinteger _cl_rotate(vinteger x, vinteger count) {
  return __builtin_elementwise_fshl(x, x, count);
}

// An extraction shifts the field to the top, and then back down with zero or sign extension.
EXPORT vunsigned _cl_bitfield_extract_unsigned(vinteger x, uint offset, uint count) {
  vunsigned top = UNSIGNED(x) << (INTEGER_BITS - offset - count);
  return count == 0 ? (vunsigned)0 : (vunsigned)(top >> (INTEGER_BITS - count));
}

EXPORT vsigned _cl_bitfield_extract_signed(vinteger x, uint offset, uint count) {
  vunsigned top = UNSIGNED(x) << (INTEGER_BITS - offset - count);
  return count == 0 ? (vsigned)0 : (vsigned)(AS(vsigned, top) >> (INTEGER_BITS - count));
}

EXPORT vinteger _cl_bitfield_insert(vinteger base, vinteger insert, uint offset, uint count) {
  vunsigned field = _cl_bitfield_extract_unsigned((vinteger)-1, 0, count) << offset;
  return WRAPPED((UNSIGNED(base) & ~field) | (UNSIGNED(insert) << offset & field));
}
