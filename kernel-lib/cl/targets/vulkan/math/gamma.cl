#include "math/scalarize.h"

#include "common/math/gamma.cl"

LANE_BY_LANE(UNARY, lgamma)
LANE_BY_LANE(UNARY, tgamma)
LANE_BY_LANE(STORING_INT, lgamma_r)
