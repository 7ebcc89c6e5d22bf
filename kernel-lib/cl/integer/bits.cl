// The builtins that count and move bits, for every integer type.
#include "integer/twins.h"

#define BODY "integer/bits.inc"
#include "base/each_integer.inc"
