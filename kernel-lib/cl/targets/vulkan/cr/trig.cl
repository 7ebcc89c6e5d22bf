#include "math/scalarize.h"

#include "common/cr/trig.cl"

LANE_BY_LANE(UNARY, cr_sin)
LANE_BY_LANE(UNARY, cr_cos)
LANE_BY_LANE(UNARY, cr_tan)
LANE_BY_LANE(UNARY, cr_sinpi)
LANE_BY_LANE(UNARY, cr_cospi)
LANE_BY_LANE(UNARY, cr_tanpi)
LANE_BY_LANE(STORING_REAL, cr_sincos)
