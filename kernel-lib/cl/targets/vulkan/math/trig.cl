#include "math/scalarize.h"

#include "common/math/trig.cl"

LANE_BY_LANE(UNARY, cos)
LANE_BY_LANE(UNARY, sin)
LANE_BY_LANE(UNARY, tan)
LANE_BY_LANE(STORING_REAL, sincos)
