// The types related to INTEGER, the current type of base/each_integer.inc. The casts in UNSIGNED
// and WRAPPED undo C's promotion of a narrow scalar to int.
#pragma once

#include "base/integer.h"
#include "base/type_traits.h"

#define vsigned VECTOR(SIGNED_OF(INTEGER))
#define vunsigned VECTOR(UNSIGNED_OF(INTEGER))
#define vwider VECTOR(WIDER_OF(INTEGER))
#define INTEGER_BITS BITS_OF(INTEGER)

#define UNSIGNED(x) AS(vunsigned, (vinteger)(x))
#define WRAPPED(x) AS(vinteger, (vunsigned)(x))
