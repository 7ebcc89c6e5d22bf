#include "math/scalarize.h"

#include "common/math/inverse_trig.cl"

LANE_BY_LANE(UNARY, acos)
LANE_BY_LANE(UNARY, acospi)
LANE_BY_LANE(UNARY, asin)
LANE_BY_LANE(UNARY, asinpi)
LANE_BY_LANE(UNARY, atan)
LANE_BY_LANE(UNARY, atanpi)
LANE_BY_LANE(BINARY, atan2)
LANE_BY_LANE(BINARY, atan2pi)
