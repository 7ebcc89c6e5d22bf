// Type traits of the scalar types, for the preprocessor.
#pragma once

#include "base/vector.h"

// Each row lists the signed and the unsigned type of the same size, the type of twice the size,
// whether the type is an integer, and its size in bits.
#define TRAITS_char char, uchar, short, 1, 8
#define TRAITS_uchar char, uchar, ushort, 1, 8
#define TRAITS_short short, ushort, int, 1, 16
#define TRAITS_ushort short, ushort, uint, 1, 16
#define TRAITS_int int, uint, long, 1, 32
#define TRAITS_uint int, uint, ulong, 1, 32
#define TRAITS_long long, ulong, void, 1, 64
#define TRAITS_ulong long, ulong, void, 1, 64
#define TRAITS_half short, ushort, float, 0, 16
#define TRAITS_float int, uint, double, 0, 32
#define TRAITS_double long, ulong, void, 0, 64

#define TRAITS_SIGNED(signed_type, unsigned_type, wider, is_integer, bits) signed_type
#define TRAITS_UNSIGNED(signed_type, unsigned_type, wider, is_integer, bits) unsigned_type
#define TRAITS_WIDER(signed_type, unsigned_type, wider, is_integer, bits) wider
#define TRAITS_IS_INTEGER(signed_type, unsigned_type, wider, is_integer, bits) is_integer
#define TRAITS_BITS(signed_type, unsigned_type, wider, is_integer, bits) bits
#define TRAITS_COLUMN(column, ...) column(__VA_ARGS__)
#define TRAITS_ROW(type) TRAITS_##type

#define SIGNED_OF(type) TRAITS_COLUMN(TRAITS_SIGNED, TRAITS_ROW(type))
#define UNSIGNED_OF(type) TRAITS_COLUMN(TRAITS_UNSIGNED, TRAITS_ROW(type))
#define WIDER_OF(type) TRAITS_COLUMN(TRAITS_WIDER, TRAITS_ROW(type))
#define IS_INTEGER(type) TRAITS_COLUMN(TRAITS_IS_INTEGER, TRAITS_ROW(type))
#define BITS_OF(type) TRAITS_COLUMN(TRAITS_BITS, TRAITS_ROW(type))

// The vector of SCALAR, the current type of base/each_scalar.inc.
#define vscalar VECTOR(SCALAR)
