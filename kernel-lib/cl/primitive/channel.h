// Conversions between UNORM_INT8 image channels and float colours. ELEMENT is float.
#pragma once

#include "primitive/integer.h"

INTERNAL vfloat PRIMITIVE(unpack_unorm8)(vuchar channel) { return CAST(vfloat, channel) / 255.0f; }

INTERNAL vuchar PRIMITIVE(pack_unorm8)(vfloat color) {
  return PRIMITIVE(float_to_uchar_sat_rte)(color * 255.0f);
}
