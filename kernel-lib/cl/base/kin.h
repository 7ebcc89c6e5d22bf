// The types that are related to a scalar type.
#pragma once

#include "base/vector.h"

// Each row has the signed and the unsigned type of the same size, the type of twice the size,
// whether it is an integer type, and its bits.
#define KIN_char char, uchar, short, 1, 8
#define KIN_uchar char, uchar, ushort, 1, 8
#define KIN_short short, ushort, int, 1, 16
#define KIN_ushort short, ushort, uint, 1, 16
#define KIN_int int, uint, long, 1, 32
#define KIN_uint int, uint, ulong, 1, 32
#define KIN_long long, ulong, void, 1, 64
#define KIN_ulong long, ulong, void, 1, 64
#define KIN_half short, ushort, float, 0, 16
#define KIN_float int, uint, double, 0, 32
#define KIN_double long, ulong, void, 0, 64

#define KIN_SIGNED(signed_type, unsigned_type, wider, is_integer, bits) signed_type
#define KIN_UNSIGNED(signed_type, unsigned_type, wider, is_integer, bits) unsigned_type
#define KIN_WIDER(signed_type, unsigned_type, wider, is_integer, bits) wider
#define KIN_IS_INTEGER(signed_type, unsigned_type, wider, is_integer, bits) is_integer
#define KIN_BITS(signed_type, unsigned_type, wider, is_integer, bits) bits
#define KIN_COLUMN(column, ...) column(__VA_ARGS__)
#define KIN_ROW(type) KIN_##type

#define SIGNED_OF(type) KIN_COLUMN(KIN_SIGNED, KIN_ROW(type))
#define UNSIGNED_OF(type) KIN_COLUMN(KIN_UNSIGNED, KIN_ROW(type))
#define WIDER_OF(type) KIN_COLUMN(KIN_WIDER, KIN_ROW(type))
#define IS_INTEGER(type) KIN_COLUMN(KIN_IS_INTEGER, KIN_ROW(type))
#define BITS_OF(type) KIN_COLUMN(KIN_BITS, KIN_ROW(type))

// The vector of the type that base/each_scalar.inc has come to.
#define vscalar VECTOR(SCALAR)

// Marks a helper that has a body for each type.
#define OVERLOADED INTERNAL __attribute__((overloadable))
