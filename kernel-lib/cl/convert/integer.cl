// convert_ from ELEMENT, an integer type, to each integer type. Rounding modes change nothing.
#include "base/integer.h"
#include "convert/export.h"

#define WRAPPED(mode) CAST(vinteger, x)
#define SATURATED(mode) JOIN(narrow_to_, INTEGER)(x)

#define BODY "convert/integer.inc"
#include "base/each_integer.inc"
