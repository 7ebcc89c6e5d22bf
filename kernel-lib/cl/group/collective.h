// Definitions that the reductions and scans of work-groups and sub-groups share. Each combines its
// values in the order of the local linear ids, so a floating-point sum has the same bits on every
// target.
#pragma once

#include "base/operation.h"
#include "group/exchange.h"

enum scan_kind { REDUCE, INCLUSIVE, EXCLUSIVE };

#define EXPORT_COLLECTIVES(prefix, name, operation, core) \
  EXPORT SCALAR prefix##_reduce_##name(SCALAR x) { return core(operation, REDUCE, x); } \
  EXPORT SCALAR prefix##_scan_inclusive_##name(SCALAR x) { return core(operation, INCLUSIVE, x); } \
  EXPORT SCALAR prefix##_scan_exclusive_##name(SCALAR x) { return core(operation, EXCLUSIVE, x); }
