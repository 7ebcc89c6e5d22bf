// The names and signatures of the convert_ builtins.
#pragma once

#include "base/vector.h"

#define EXPORT_CONVERSION(from, to, modifiers, value) \
  EXPORT VECTOR(to) JOIN(_cl_convert_, to, SUFFIX, modifiers)(VECTOR(from) x) { return value; }

// Defines one conversion under its five names: with no rounding suffix, and with each of the four.
// `value(mode)` expands to the result for the argument `x`.
#define EXPORT_CONVERSIONS(from, to, saturation, default_mode, value) \
  EXPORT_CONVERSION(from, to, saturation, value(default_mode)) \
  EXPORT_CONVERSION(from, to, saturation##_rte, value(_rte)) \
  EXPORT_CONVERSION(from, to, saturation##_rtz, value(_rtz)) \
  EXPORT_CONVERSION(from, to, saturation##_rtp, value(_rtp)) \
  EXPORT_CONVERSION(from, to, saturation##_rtn, value(_rtn))
