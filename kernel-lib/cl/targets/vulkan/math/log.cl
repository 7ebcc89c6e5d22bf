#include "math/scalarize.h"

#include "common/math/log.cl"

LANE_BY_LANE(UNARY, log)
LANE_BY_LANE(UNARY, log2)
LANE_BY_LANE(UNARY, log10)
LANE_BY_LANE(UNARY, log1p)
