#include "math/scalarize.h"

#include "common/cr/gamma.cl"

LANE_BY_LANE(UNARY, cr_tgamma)
LANE_BY_LANE(UNARY, cr_lgamma)
LANE_BY_LANE(STORING_INT, cr_lgamma_r)
