// Integer arithmetic, for every integer type. Operations that may wrap around use unsigned types,
// as signed overflow is undefined.
#include "integer/related_types.h"

// Returns the upper 64 bits of a b, from the products of 32-bit halves.
OVERLOADED vulong mul_hi(vulong a, vulong b) {
  vulong inner = (a >> 32) * (b & UINT_MAX) + ((a & UINT_MAX) * (b & UINT_MAX) >> 32);
  vulong outer = (a & UINT_MAX) * (b >> 32) + (inner & UINT_MAX);
  return (a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32);
}

// The signed upper half follows from the unsigned one. Read as unsigned, a negative factor is 2^64
// too large, which adds the other factor to the upper half.
OVERLOADED vlong mul_hi(vlong a, vlong b) {
  vulong high = mul_hi(AS(vulong, a), AS(vulong, b));
  return AS(vlong, high - AS(vulong, (a >> 63) & b) - AS(vulong, (b >> 63) & a));
}

// Returns a b + c, saturated. The 128-bit result fits if its upper half is only the zero or sign
// extension of its lower half.
OVERLOADED vulong saturated_mad(vulong a, vulong b, vulong c) {
  return mul_hi(a, b) == 0 ? __builtin_elementwise_add_sat(a * b, c) : (vulong)ULONG_MAX;
}

OVERLOADED vlong saturated_mad(vlong a, vlong b, vlong c) {
  vulong low = AS(vulong, a) * AS(vulong, b) + AS(vulong, c);
  vlong high = mul_hi(a, b) + (c >> 63) + (low < AS(vulong, c) ? (vlong)1 : (vlong)0);
  return high == AS(vlong, low) >> 63 ? AS(vlong, low) : (high >> 63) ^ LONG_MAX;
}

#define BODY "integer/narrow.inc"
#include "base/each_integer.inc"
#define BODY "integer/arithmetic.inc"
#include "base/each_integer.inc"

// mul24 and mad24 use a full multiplication, as their result is implementation-defined unless the
// factors fit in 24 bits.
EXPORT vuint _cl_mul24(vuint x, vuint y) { return x * y; }

EXPORT vint _cl_mul24(vint x, vint y) { return AS(vint, AS(vuint, x) * AS(vuint, y)); }

EXPORT vuint _cl_mad24(vuint x, vuint y, vuint z) { return x * y + z; }

EXPORT vint _cl_mad24(vint x, vint y, vint z) {
  return AS(vint, AS(vuint, x) * AS(vuint, y) + AS(vuint, z));
}
