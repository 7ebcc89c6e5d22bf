// Definitions that the reductions and scans of work-groups and sub-groups share.
#pragma once

#include "base/type_traits.h"
#include "primitive/gpu.h"

// SPIR-V's group operations.
enum scan_kind { REDUCE, INCLUSIVE, EXCLUSIVE, CLUSTERED };

// The prefix of an instruction's name for each type. The first letter is that of a sum or a
// product, as in IAdd, and the second that of a minimum or a maximum, as in SMin.
#define LETTERS_char I, S
#define LETTERS_uchar I, U
#define LETTERS_short I, S
#define LETTERS_ushort I, U
#define LETTERS_int I, S
#define LETTERS_uint I, U
#define LETTERS_long I, S
#define LETTERS_ulong I, U
#define LETTERS_half F, F
#define LETTERS_float F, F
#define LETTERS_double F, F

#define LETTER_ARITHMETIC(arithmetic, ordered) arithmetic
#define LETTER_ORDERED(arithmetic, ordered) ordered
#define LETTERS(type) LETTERS_##type
#define LETTER(column, type) TRAITS_COLUMN(column, LETTERS(type))
#define ARITHMETIC(name) JOIN(LETTER(LETTER_ARITHMETIC, SCALAR), name)
#define ORDERED(name) JOIN(LETTER(LETTER_ORDERED, SCALAR), name)

// Defines a reduction and its two scans. The builtins take a SCALAR, which is converted to the
// instruction's type `operand`.
#define EXPORT_COLLECTIVES(prefix, name, scope, instruction, operand) \
  INSTRUCTION operand instruction(int, int, operand); \
  EXPORT SCALAR prefix##_reduce_##name(SCALAR x) { return instruction(scope, REDUCE, x); } \
  EXPORT SCALAR prefix##_scan_inclusive_##name(SCALAR x) { \
    return instruction(scope, INCLUSIVE, x); \
  } \
  EXPORT SCALAR prefix##_scan_exclusive_##name(SCALAR x) { \
    return instruction(scope, EXCLUSIVE, x); \
  }

#define EXPORT_UNIFORM(prefix, scope) \
  EXPORT_COLLECTIVES(prefix, add, scope, JOIN(__spirv_Group, ARITHMETIC(Add)), SCALAR) \
  EXPORT_COLLECTIVES(prefix, min, scope, JOIN(__spirv_Group, ORDERED(Min)), SCALAR) \
  EXPORT_COLLECTIVES(prefix, max, scope, JOIN(__spirv_Group, ORDERED(Max)), SCALAR)

INSTRUCTION bool __spirv_GroupAll(int scope, bool vote);
INSTRUCTION bool __spirv_GroupAny(int scope, bool vote);
