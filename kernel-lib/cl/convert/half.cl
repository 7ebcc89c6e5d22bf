// convert_ between half and each integer type, by way of float, which is ELEMENT.
//
// Every half is exactly a float. An integer is inexact as a float only from 2^24 on, far beyond the
// range of half, where each rounding mode gives the same half for it and for its neighbours.
#include "convert/export.h"
#include "primitive/floating.h"
#include "primitive/integer.h"

#define FLOATING half
#define TO_INTEGER(mode) PRIMITIVE(float_to_, INTEGER, mode)(half_to_float(x))
#define TO_INTEGER_SAT(mode) PRIMITIVE(float_to_, INTEGER, _sat, mode)(half_to_float(x))
#define FROM_INTEGER(mode) PRIMITIVE(float_to_half, mode)(CAST(vfloat, x))

#define BODY "convert/both_ways.inc"
#include "base/each_integer.inc"
