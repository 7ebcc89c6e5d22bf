#include "math/scalarize.h"

#include "common/cr/pow.cl"

LANE_BY_LANE(BINARY, cr_pow)
LANE_BY_LANE(BINARY, cr_powr)
LANE_BY_LANE(WITH_INT, cr_pown)
LANE_BY_LANE(WITH_INT, cr_rootn)
