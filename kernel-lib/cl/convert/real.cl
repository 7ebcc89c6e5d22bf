// convert_ between ELEMENT, which is float or double, and each integer type.
#include "convert/export.h"
#include "primitive/integer.h"

#define FLOATING ELEMENT
#define TO_INTEGER(mode) PRIMITIVE(ELEMENT, _to_, INTEGER, mode)(x)
#define TO_INTEGER_SAT(mode) PRIMITIVE(ELEMENT, _to_, INTEGER, _sat, mode)(x)
#define FROM_INTEGER(mode) PRIMITIVE(INTEGER, _to_, ELEMENT, mode)(x)

#define BODY "convert/both_ways.inc"
#include "base/each_integer.inc"
