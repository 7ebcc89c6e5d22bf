#include "math/scalarize.h"

#include "common/cr/inverse_trig.cl"

LANE_BY_LANE(UNARY, cr_asin)
LANE_BY_LANE(UNARY, cr_acos)
LANE_BY_LANE(UNARY, cr_atan)
LANE_BY_LANE(UNARY, cr_asinpi)
LANE_BY_LANE(UNARY, cr_acospi)
LANE_BY_LANE(UNARY, cr_atanpi)
LANE_BY_LANE(BINARY, cr_atan2)
LANE_BY_LANE(BINARY, cr_atan2pi)
