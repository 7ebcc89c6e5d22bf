// The signedness, the number of value bits and the limits of an integer type.
#pragma once

#define IS_SIGNED(type) ((type)(-1) < 0)
#define PRECISION_OF(type) (8 * (int)sizeof(type) - IS_SIGNED(type))
#define MAX_OF(type) ((type)(~0UL >> (64 - PRECISION_OF(type))))
#define MIN_OF(type) ((type)~MAX_OF(type))

// The vector of INTEGER, the current type of base/each_integer.inc.
#define vinteger VECTOR(INTEGER)
