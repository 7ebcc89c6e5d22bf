// Converts between the builtins' colour types and the uint4 of bits that the image code passes
// around.
#pragma once

#include "image/type.h"

// A depth is a colour of one lane.
typedef float depth;

#define COLOR_float4 COLOR_float
#define COLOR_half4 COLOR_float
#define COLOR_depth COLOR_float
#define COLOR_int4 COLOR_int
#define COLOR_uint4 COLOR_uint

INTERNAL float4 to_float4(uint4 x) { return from_bits(x); }
INTERNAL half4 to_half4(uint4 x) { return PRIMITIVE(float_to_half_rte)(from_bits(x)); }
INTERNAL depth to_depth(uint4 x) { return from_bits(x).x; }
INTERNAL int4 to_int4(uint4 x) { return AS(int4, x); }
INTERNAL uint4 to_uint4(uint4 x) { return x; }

INTERNAL uint4 from_float4(float4 x) { return bits(x); }
INTERNAL uint4 from_half4(half4 x) { return bits(half_to_float(x)); }
INTERNAL uint4 from_depth(depth x) { return bits(x); }
INTERNAL uint4 from_int4(int4 x) { return AS(uint4, x); }
INTERNAL uint4 from_uint4(uint4 x) { return x; }
