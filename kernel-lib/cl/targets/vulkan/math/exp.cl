#include "math/scalarize.h"

#include "common/math/exp.cl"

LANE_BY_LANE(UNARY, exp)
LANE_BY_LANE(UNARY, exp2)
LANE_BY_LANE(UNARY, exp10)
LANE_BY_LANE(UNARY, expm1)
