#include "math/scalarize.h"

#include "common/math/pow.cl"

LANE_BY_LANE(BINARY, pow)
LANE_BY_LANE(BINARY, powr)
LANE_BY_LANE(WITH_INT, pown)
LANE_BY_LANE(WITH_INT, rootn)
