#include "math/scalarize.h"

#include "common/math/hyperbolic.cl"

LANE_BY_LANE(UNARY, cosh)
LANE_BY_LANE(UNARY, sinh)
LANE_BY_LANE(UNARY, tanh)
