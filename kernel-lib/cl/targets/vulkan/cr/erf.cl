#include "math/scalarize.h"

#include "common/cr/erf.cl"

LANE_BY_LANE(UNARY, cr_erf)
LANE_BY_LANE(UNARY, cr_erfc)
