#include "math/scalarize.h"

#include "common/math/erf.cl"

LANE_BY_LANE(UNARY, erf)
LANE_BY_LANE(UNARY, erfc)
