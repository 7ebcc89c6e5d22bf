// convert_ among half, float and double.
#include "convert/export.h"
#include "primitive/floating.h"

#define UNCHANGED(mode) x
EXPORT_CONVERSIONS(half, half, , _rte, UNCHANGED)
EXPORT_CONVERSIONS(float, float, , _rte, UNCHANGED)
EXPORT_CONVERSIONS(double, double, , _rte, UNCHANGED)

#define HALF_TO_FLOAT(mode) half_to_float(x)
#define HALF_TO_DOUBLE(mode) CAST(vdouble, half_to_float(x))
#define FLOAT_TO_DOUBLE(mode) CAST(vdouble, x)
EXPORT_CONVERSIONS(half, float, , _rte, HALF_TO_FLOAT)
EXPORT_CONVERSIONS(half, double, , _rte, HALF_TO_DOUBLE)
EXPORT_CONVERSIONS(float, double, , _rte, FLOAT_TO_DOUBLE)

#define FLOAT_TO_HALF(mode) PRIMITIVE(float_to_half, mode)(x)
#define DOUBLE_TO_HALF(mode) PRIMITIVE(double_to_half, mode)(x)
#define DOUBLE_TO_FLOAT(mode) PRIMITIVE(double_to_float, mode)(x)
EXPORT_CONVERSIONS(float, half, , _rte, FLOAT_TO_HALF)
EXPORT_CONVERSIONS(double, half, , _rte, DOUBLE_TO_HALF)
EXPORT_CONVERSIONS(double, float, , _rte, DOUBLE_TO_FLOAT)
