// The types beside the one that base/each_integer.inc has come to. The casts undo C's promotion of
// a narrow scalar to int.
#pragma once

#include "base/integer.h"
#include "base/kin.h"

#define vsigned VECTOR(SIGNED_OF(INTEGER))
#define vunsigned VECTOR(UNSIGNED_OF(INTEGER))
#define vwider VECTOR(WIDER_OF(INTEGER))
#define INTEGER_BITS BITS_OF(INTEGER)

#define UNSIGNED(x) AS(vunsigned, (vinteger)(x))
#define WRAPPED(x) AS(vinteger, (vunsigned)(x))
