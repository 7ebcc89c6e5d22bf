#include "math/scalarize.h"

#include "common/cr/exp.cl"

LANE_BY_LANE(UNARY, cr_exp)
LANE_BY_LANE(UNARY, cr_exp2)
LANE_BY_LANE(UNARY, cr_exp10)
LANE_BY_LANE(UNARY, cr_expm1)
LANE_BY_LANE(UNARY, cr_sinh)
LANE_BY_LANE(UNARY, cr_cosh)
LANE_BY_LANE(UNARY, cr_tanh)
