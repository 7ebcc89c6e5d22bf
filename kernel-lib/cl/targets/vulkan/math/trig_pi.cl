#include "math/scalarize.h"

#include "common/math/trig_pi.cl"

LANE_BY_LANE(UNARY, cospi)
LANE_BY_LANE(UNARY, sinpi)
LANE_BY_LANE(UNARY, tanpi)
