#include "math/scalarize.h"

#include "common/cr/roots.cl"

LANE_BY_LANE(UNARY, cr_cbrt)
LANE_BY_LANE(BINARY, cr_hypot)
