#include "math/scalarize.h"

#include "common/cr/log.cl"

LANE_BY_LANE(UNARY, cr_log)
LANE_BY_LANE(UNARY, cr_log2)
LANE_BY_LANE(UNARY, cr_log10)
LANE_BY_LANE(UNARY, cr_log1p)
LANE_BY_LANE(UNARY, cr_asinh)
LANE_BY_LANE(UNARY, cr_acosh)
LANE_BY_LANE(UNARY, cr_atanh)
