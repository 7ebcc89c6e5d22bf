// The bit operations of one INTEGER. Part of bits.cl. GenISA has bit fields for 32 bits.
#if INTEGER_BITS != 32
#include "common/integer/bits.inc"
#else
#include "igc.h"

// Returns from the enclosing function with a vector whose lane `i` is the expression `value`.
#define EACH_LANE(type, value) \
  type result = 0; \
  _Pragma("unroll") for (int i = 0; i < WIDTH; i++) LANE(result, i) = value; \
  return result

EXPORT vinteger _cl_popcount(vinteger x) { return __builtin_elementwise_popcount(x); }
EXPORT vinteger _cl_clz(vinteger x) { return __builtin_elementwise_clzg(x, (vinteger)32); }
EXPORT vinteger _cl_ctz(vinteger x) { return __builtin_elementwise_ctzg(x, (vinteger)32); }
EXPORT vinteger _cl_rotate(vinteger x, vinteger by) { return __builtin_elementwise_fshl(x, x, by); }

EXPORT vinteger _cl_bit_reverse(vinteger x) { EACH_LANE(vinteger, __builtin_IB_bfrev(LANE(x, i))); }

// The bit-field instructions treat a count of 32 as 0, so that case is handled separately.
EXPORT vunsigned _cl_bitfield_extract_unsigned(vinteger x, uint offset, uint count) {
  EACH_LANE(vunsigned,
            count == 32 ? (uint)LANE(x, i) : __builtin_IB_ubfe(count, offset, LANE(x, i)));
}

EXPORT vsigned _cl_bitfield_extract_signed(vinteger x, uint offset, uint count) {
  EACH_LANE(vsigned, count == 32 ? (uint)LANE(x, i) : __builtin_IB_ibfe(count, offset, LANE(x, i)));
}

EXPORT vinteger _cl_bitfield_insert(vinteger base, vinteger insert, uint offset, uint count) {
  EACH_LANE(vinteger, count == 32
                          ? (uint)LANE(insert, i)
                          : __builtin_IB_bfi(count, offset, LANE(insert, i), LANE(base, i)));
}

#undef EACH_LANE
#endif
