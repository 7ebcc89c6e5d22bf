// AMD's media operations (cl_amd_media_ops and cl_amd_media_ops2). Most work on the bytes of a
// word.
#include "base/vector.h"

#define LEAST __builtin_elementwise_min
#define GREATEST __builtin_elementwise_max

INTERNAL vuint byte_of(vuint word, uint index) { return word >> 8 * index & 0xff; }
INTERNAL vuint distance_of(vuint a, vuint b) { return GREATEST(a, b) - LEAST(a, b); }

// The sum of the absolute differences of four bytes. With `is_masked`, a zero in b adds nothing.
INTERNAL vuint byte_distances(vuint a, vuint b, bool is_masked) {
  vuint sum = 0;
#pragma unroll
  for (uint i = 0; i < 4; i++) {
    vuint term = distance_of(byte_of(a, i), byte_of(b, i));
    sum += is_masked ? (byte_of(b, i) == 0 ? (vuint)0 : term) : term;
  }
  return sum;
}

EXPORT vuint _cl_amd_sad(vuint a, vuint b, vuint sum) { return sum + byte_distances(a, b, false); }
EXPORT vuint _cl_amd_msad(vuint a, vuint b, vuint sum) { return sum + byte_distances(a, b, true); }
EXPORT vuint _cl_amd_sadhi(vuint a, vuint b, vuint sum) {
  return sum + (byte_distances(a, b, false) << 16);
}
EXPORT vuint _cl_amd_sadw(vuint a, vuint b, vuint sum) {
  return sum + distance_of(a & 0xffff, b & 0xffff) + distance_of(a >> 16, b >> 16);
}
EXPORT vuint _cl_amd_sadd(vuint a, vuint b, vuint sum) { return sum + distance_of(a, b); }

// Compares b with the four words that start at the first four bytes of `window`. Each of the four
// sums has 16 bits.
INTERNAL vulong sliding_distances(vulong window, vuint b, vulong sums, bool is_masked) {
  vulong result = 0;
#pragma unroll
  for (uint i = 0; i < 4; i++) {
    vuint term = byte_distances(CAST(vuint, window >> 8 * i), b, is_masked);
    result |= (((sums >> 16 * i) + CAST(vulong, term)) & 0xffff) << 16 * i;
  }
  return result;
}

EXPORT vulong _cl_amd_qsad(vulong window, vuint b, vulong sums) {
  return sliding_distances(window, b, sums, false);
}
EXPORT vulong _cl_amd_mqsad(vulong window, vuint b, vulong sums) {
  return sliding_distances(window, b, sums, true);
}

// The low word of high:low, shifted right. The count is taken modulo 32.
EXPORT vuint _cl_amd_bitalign(vuint high, vuint low, vuint count) {
  return __builtin_elementwise_fshr(high, low, count);
}
EXPORT vuint _cl_amd_bytealign(vuint high, vuint low, vuint count) {
  return _cl_amd_bitalign(high, low, count * 8);
}

// The mean of each pair of bytes: a + b = 2 (a & b) + (a ^ b). An odd sum rounds up if the lowest
// bit of that byte of `ups` is set.
EXPORT vuint _cl_amd_lerp(vuint a, vuint b, vuint ups) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7fU) + ((a ^ b) & ups & 0x01010101U);
}

EXPORT vfloat _cl_amd_unpack0(vuint word) { return CAST(vfloat, AS(vint, byte_of(word, 0))); }
EXPORT vfloat _cl_amd_unpack1(vuint word) { return _cl_amd_unpack0(word >> 8); }
EXPORT vfloat _cl_amd_unpack2(vuint word) { return _cl_amd_unpack0(word >> 16); }
EXPORT vfloat _cl_amd_unpack3(vuint word) { return _cl_amd_unpack0(word >> 24); }

EXPORT vuint _cl_amd_bfm(vuint width, vuint offset) { return (((vuint)1 << width) - 1) << offset; }

// The field moves to the top of the word, and then down, which extends it by the sign of its type.
// A field that would reach past the top ends there.
#define STAMP(type) \
  EXPORT type _cl_amd_bfe(type x, vuint offset, vuint width) { \
    vuint bits = LEAST(width & 31, 32 - (offset & 31)); \
    type field = AS(type, AS(vuint, x) << -(offset + bits)) >> AS(type, -bits); \
    return bits == 0 ? (type)0 : field; \
  } \
  EXPORT type _cl_amd_min3(type a, type b, type c) { return LEAST(LEAST(a, b), c); } \
  EXPORT type _cl_amd_max3(type a, type b, type c) { return GREATEST(GREATEST(a, b), c); } \
  EXPORT type _cl_amd_median3(type a, type b, type c) { \
    return GREATEST(LEAST(a, b), LEAST(GREATEST(a, b), c)); \
  }
STAMP(vint)
STAMP(vuint)
#undef STAMP

// With the other bits of a negative number inverted, floats are in the order of signed integers,
// and -0 is below +0. Inverting them again gives the float back.
INTERNAL vint in_order(vint bits) { return bits ^ AS(vint, AS(vuint, bits >> 31) >> 1); }

// The key by which a float is compared. A NaN has the key `of_nan`, which is also that of a NaN.
INTERNAL vint key_of(vfloat x, int of_nan) {
  return (AS(vint, x) & INT_MAX) > 0x7f800000 ? (vint)of_nan : in_order(AS(vint, x));
}

// As fmin and fmax do, the minimum and the maximum prefer a number to a NaN.
#define STAMP(name, of_nan) \
  EXPORT vfloat name(vfloat a, vfloat b, vfloat c) { \
    return AS(vfloat, in_order(name(key_of(a, of_nan), key_of(b, of_nan), key_of(c, of_nan)))); \
  }
STAMP(_cl_amd_min3, INT_MAX)
STAMP(_cl_amd_median3, INT_MAX)
STAMP(_cl_amd_max3, INT_MIN)

#if WIDTH == 4
// A float that no uint holds gives 0.
EXPORT uint _cl_amd_pack(float4 x) {
  uint4 bytes = CAST(uint4, (x >= 0) & (x < 0x1p32f) ? x : (float4)0) & 0xff;
  return __builtin_reduce_or(bytes << (uint4)(0, 8, 16, 24));
}

EXPORT uint _cl_amd_sad4(uint4 a, uint4 b, uint sum) {
  return sum + __builtin_reduce_add(byte_distances(a, b, false));
}
#endif
