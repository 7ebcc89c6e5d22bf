#include "math/scalarize.h"

#include "common/math/inverse_hyperbolic.cl"

LANE_BY_LANE(UNARY, acosh)
LANE_BY_LANE(UNARY, asinh)
LANE_BY_LANE(UNARY, atanh)
