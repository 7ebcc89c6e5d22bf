// The builtins that count and move bits, for every integer type.
#include "integer/related_types.h"

#define BODY "integer/bits.inc"
#include "base/each_integer.inc"
