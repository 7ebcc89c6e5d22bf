// Integer arithmetic, for every integer type. What may wrap around is done on unsigned numbers.
#include "integer/twins.h"

// The upper word of a b, from the products of half words.
OVERLOADED vulong product_high(vulong a, vulong b) {
  vulong inner = (a >> 32) * (b & UINT_MAX) + ((a & UINT_MAX) * (b & UINT_MAX) >> 32);
  vulong outer = (a & UINT_MAX) * (b >> 32) + (inner & UINT_MAX);
  return (a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32);
}

// Read as unsigned, a negative factor is 2^64 too large.
OVERLOADED vlong product_high(vlong a, vlong b) {
  vulong high = product_high(AS(vulong, a), AS(vulong, b));
  return AS(vlong, high - AS(vulong, (a >> 63) & b) - AS(vulong, (b >> 63) & a));
}

// a b + c in two words. It fits if the upper one only extends the lower.
OVERLOADED vulong saturated_mad(vulong a, vulong b, vulong c) {
  return product_high(a, b) == 0 ? __builtin_elementwise_add_sat(a * b, c) : (vulong)ULONG_MAX;
}

OVERLOADED vlong saturated_mad(vlong a, vlong b, vlong c) {
  vulong low = AS(vulong, a) * AS(vulong, b) + AS(vulong, c);
  vlong high = product_high(a, b) + (c >> 63) + (low < AS(vulong, c) ? (vlong)1 : (vlong)0);
  return high == AS(vlong, low) >> 63 ? AS(vlong, low) : (high >> 63) ^ LONG_MAX;
}

#define BODY "integer/narrow.inc"
#include "base/each_integer.inc"
#define BODY "integer/arithmetic.inc"
#include "base/each_integer.inc"

// The specification leaves the result open unless the factors fit in 24 bits.
EXPORT vuint _cl_mul24(vuint x, vuint y) { return x * y; }

EXPORT vint _cl_mul24(vint x, vint y) { return AS(vint, AS(vuint, x) * AS(vuint, y)); }

EXPORT vuint _cl_mad24(vuint x, vuint y, vuint z) { return x * y + z; }

EXPORT vint _cl_mad24(vint x, vint y, vint z) {
  return AS(vint, AS(vuint, x) * AS(vuint, y) + AS(vuint, z));
}
