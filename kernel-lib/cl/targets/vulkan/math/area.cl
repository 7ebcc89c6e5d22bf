#include "math/scalarize.h"

#include "common/math/area.cl"

LANE_BY_LANE(UNARY, acosh)
LANE_BY_LANE(UNARY, asinh)
LANE_BY_LANE(UNARY, atanh)
