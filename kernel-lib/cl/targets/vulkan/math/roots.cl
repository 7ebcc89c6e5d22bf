#include "math/scalarize.h"

#include "common/math/roots.cl"

LANE_BY_LANE(UNARY, cbrt)
LANE_BY_LANE(UNARY, rsqrt)
LANE_BY_LANE(BINARY, hypot)
#if WORD_BITS == 32
LANE_BY_LANE(UNARY, cr_rsqrt)
LANE_BY_LANE(UNARY, cr_sqrt)
#endif
